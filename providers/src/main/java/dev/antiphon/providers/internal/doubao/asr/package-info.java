/// Streaming recognition. [AsrTransform] follows the input, an [AsrSession] is one connection, and
/// a [TranscriptWriter] writes its results.
@NullMarked
package dev.antiphon.providers.internal.doubao.asr;

import org.jspecify.annotations.NullMarked;
