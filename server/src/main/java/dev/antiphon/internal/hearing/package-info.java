/// The caller's audio, from the socket to text. Read [Ear] first, then [Transcriber].
///
/// The reader decodes into a [Tape], which keeps what may still be transcribed, and into a ring for
/// the [VoiceDetector]. Positions count samples at 16 kHz since the call began.
@NullMarked
package dev.antiphon.internal.hearing;

import org.jspecify.annotations.NullMarked;
