/// The vendor-neutral core of every transform that holds a session with a streaming provider.
///
/// A [Transform] is a set of small state machines that one [EventLoop] thread drives, so it needs
/// no lock and never blocks. Other threads reach it only by posting to an [EventSource].
///
/// | Class | Job |
/// |---|---|
/// | [EventLoop] | Input, provider events and [Timer]s in; the stream's one ending out |
/// | [EventSource] | One provider session's threads and events, which are dropped once it is closed |
/// | [InputRoute] | Which input route a chunk belongs to, and what it opens or ends |
/// | [AudioUploader] | Any input audio to the provider's packets, at real-time pace |
/// | [ContinuousInput] | The two above together, where the provider divides the turns |
/// | [OutputFramer] | The provider's Ogg or PCM to whole packets or samples |
/// | [Publisher], [OutputRoute] | Ids, every BOS and EOS, interruption, the cap on a response |
/// | [CommitGate] | Holds a push-to-talk turn's output until it is committed |
/// | [RetiredIds] | Recognises the late events of what was interrupted |
///
/// A transformer starts one with [EventLoop#start]. The Doubao recogniser's `AsrTransform` is the
/// simplest example.
@NullMarked
package dev.antiphon.providers.internal.transform;

import org.jspecify.annotations.NullMarked;
