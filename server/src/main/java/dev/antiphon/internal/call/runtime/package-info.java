/// Runs a call's core on real threads, in real time. Read [LiveCall] first, then [CallThread].
///
/// A call has four threads: the socket's *reader* decodes input; the *call thread* alone steps the
/// core; *playback* turns synthesised audio into frames; the *writer* sends events and paces the
/// frames.
@NullMarked
package dev.antiphon.internal.call.runtime;

import org.jspecify.annotations.NullMarked;
