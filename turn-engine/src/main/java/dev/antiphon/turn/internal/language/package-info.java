/// What words say about whose turn it is: rules for English and Chinese, and short lists for other
/// languages. Everything here is stateless, and safe on any thread. Read [PhraseRules] and
/// [LocalClassifiers] first.
@NullMarked
package dev.antiphon.turn.internal.language;

import org.jspecify.annotations.NullMarked;
