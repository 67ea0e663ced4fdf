/// Turns written English into the phonemes that the local voice was trained on. Start at
/// [dev.antiphon.providers.internal.local.english.Phonemizer].
@NullMarked
package dev.antiphon.providers.internal.local.english;

import org.jspecify.annotations.NullMarked;
