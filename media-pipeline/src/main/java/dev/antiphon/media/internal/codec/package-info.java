/// Audio bytes to mono samples and back. Read [AudioDecoder] and [FrameEncoder] first.
///
/// Nothing here starts a thread, and every instance is for one thread at a time.
@NullMarked
package dev.antiphon.media.internal.codec;

import org.jspecify.annotations.NullMarked;
