/// The stage driver for a speech-to-speech service. Read [RelayPipeline] first.
///
/// The reader feeds a [ServiceConnection] through the [ServiceUplink]. The connection's thread
/// drains the service's output at once: the [OutputRouter] posts its news to the core, and each
/// reply's audio waits in a [ReplyBuffer] until playback pulls it.
@NullMarked
package dev.antiphon.internal.call.stages.service;

import org.jspecify.annotations.NullMarked;
