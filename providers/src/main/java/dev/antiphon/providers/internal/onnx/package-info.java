/// Reads the ONNX files of the models that run in Java alone.
@NullMarked
package dev.antiphon.providers.internal.onnx;

import org.jspecify.annotations.NullMarked;
