/// The vendor-neutral core of every transform that holds a session with a streaming provider.
///
/// An [Transform] is a set of small state machines that one [EventLoop] thread drives, so it needs no
/// lock and never blocks. Other threads reach it only by posting to a [EventSource].
///
/// | Class | Job |
/// |---|---|
/// | [EventLoop] | Input, provider events and [Timer]s in; the stream's one ending out |
/// | [EventSource] | One provider session's threads and events, which stop counting once it is closed |
/// | [InputRoute] | Which input route a chunk belongs to, and what it opens or ends |
/// | [AudioUploader] | Any input audio to the provider's packets, at real-time pace |
/// | [ContinuousInput] | Both of those, where the provider divides the turns |
/// | [OutputFramer] | The provider's Ogg or PCM to whole packets or samples |
/// | [Publisher], [OutputRoute] | Ids, every BOS and EOS, interruption, the cap on a response |
/// | [CommitGate] | Holds a push-to-talk turn's output until it is committed |
/// | [RetiredIds] | Knows the late events of what was interrupted |
///
/// ```java
/// public ChunkStream transform(Scope scope, ChunkStream input) {
///   return EventLoop.start("captions", scope, input, Captions::new);
/// }
///
/// // In the adapter:
/// public boolean accept(Chunk chunk) {
///   if (link == null) {
///     Link opening = link = loop.link();
///     opening.fork("connect", () -> {
///       Socket socket = connect(opening.scope(), m -> opening.post(m.length, () -> received(m)));
///       opening.post(() -> connected(socket));
///     });
///   }
///   if (socket == null || !uplink.isIdle()) {
///     return false; // The chunk waits, and is offered again after the next event.
///   }
///   if (input.opens(chunk)) {
///     loop.publisher().interrupt();
///     transcript = loop.publisher().transcript(input.open(chunk));
///   }
///   if (chunk.part() instanceof Chunk.Audio audio) {
///     uplink.write(audio);
///   }
///   if (input.endsAudio(chunk)) {
///     input.end();
///     uplink.end(socket::sendLast);
///   }
///   return true;
/// }
/// ```
@NullMarked
package dev.antiphon.providers.internal.transform;

import org.jspecify.annotations.NullMarked;
