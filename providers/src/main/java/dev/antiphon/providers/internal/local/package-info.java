/// The speech models that run in the process, on ONNX Runtime.
@NullMarked
package dev.antiphon.providers.internal.local;

import org.jspecify.annotations.NullMarked;
