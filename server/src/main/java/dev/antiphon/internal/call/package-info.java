/// One call, in no dialect's terms. Read [Call] first.
///
/// A call has four threads: the socket's *reader* decodes input; the *call thread* alone changes
/// turn state and history; *playback* turns synthesised audio into frames; the *writer* sends
/// events and paces the frames.
@NullMarked
package dev.antiphon.internal.call;

import org.jspecify.annotations.NullMarked;
