/// Streaming recognition. `AsrAdapter` follows the input, `AsrSession` is one connection, and a
/// `Transcript` writes what it hears.
@NullMarked
package dev.antiphon.providers.internal.doubao.asr;

import org.jspecify.annotations.NullMarked;
