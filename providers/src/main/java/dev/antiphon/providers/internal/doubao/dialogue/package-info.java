/// Realtime Dialogue. Read [DialogueTransform] first: it joins a [Connection], which keeps one
/// [DialogueSession] alive, to the [Turns] of one input mode and to the [Replies].
@NullMarked
package dev.antiphon.providers.internal.doubao.dialogue;

import org.jspecify.annotations.NullMarked;
