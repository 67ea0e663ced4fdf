/// Turns a model's streamed text into what is spoken. Start at [SentenceSplitter].
@NullMarked
package dev.antiphon.media.internal.text;

import org.jspecify.annotations.NullMarked;
