/// What English and Chinese words say about whose turn it is. Everything here is stateless, and
/// safe on any thread. Read [PhraseRules] and [LocalClassifiers] first.
@NullMarked
package dev.antiphon.turn.internal.language;

import org.jspecify.annotations.NullMarked;
