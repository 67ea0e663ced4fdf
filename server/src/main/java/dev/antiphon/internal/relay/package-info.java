/// The pipeline for a speech-to-speech service, which divides the turns and answers them itself.
/// Read [Relay] first.
///
/// The reader feeds a [Link] through the [Uplink]. The link's thread drains the service's output at
/// once, and the call thread turns that into the client's events and paced audio.
@NullMarked
package dev.antiphon.internal.relay;

import org.jspecify.annotations.NullMarked;
