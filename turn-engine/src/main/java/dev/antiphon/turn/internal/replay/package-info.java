/// Writes a call's turn events to a file, and runs them through the coordinator again. Read
/// [TurnRecording] and [TurnReplay]; docs/use/turn-taking.md gives the format.
@NullMarked
package dev.antiphon.turn.internal.replay;

import org.jspecify.annotations.NullMarked;
