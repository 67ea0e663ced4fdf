/// What a call needs of its speech providers, and how any stage fails. A new vendor implements
/// [RecognitionSession] or [SynthesisSession], and throws a [Failure].
@NullMarked
package dev.antiphon.providers.internal.session;

import org.jspecify.annotations.NullMarked;
