/// Realtime Dialogue. Read [DialogueTransform] first: it joins a [DialogueConnection], which keeps
/// one [DialogueSession] running, to an [InputMode] and to the [DialogueResponses].
@NullMarked
package dev.antiphon.providers.internal.doubao.dialogue;

import org.jspecify.annotations.NullMarked;
