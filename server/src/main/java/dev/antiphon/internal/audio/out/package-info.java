/// A reply's audio, from the synthesiser to the socket.
///
/// **A frame's path out**, with the thread of each step:
///
/// 1. *Call thread.* The core's effect to play gives [Playback] an [Utterance].
/// 2. *Playback.* The [Framer] pulls its audio, and encodes it into pooled frames in the client's
///    format. It puts them in the ring of the [Outbox], with a [Cue] at each end of a sentence.
/// 3. *Writer.* The [Outbox] asks the [Pacer] when each frame is due, and drops those from before a
///    barge-in. It reports each cue to the core.
/// 4. *Writer.* The dialect's `CallClient` writes the frame to the socket, and it goes back to the
///    pool.
@NullMarked
package dev.antiphon.internal.audio.out;

import org.jspecify.annotations.NullMarked;
