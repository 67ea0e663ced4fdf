/// Realtime Dialogue. Read [DialogueTransform] first: it joins a [DialogueConnection], which keeps one
/// [DialogueSession] alive, to the [InputMode] of one input mode and to the [DialogueResponses].
@NullMarked
package dev.antiphon.providers.internal.doubao.dialogue;

import org.jspecify.annotations.NullMarked;
