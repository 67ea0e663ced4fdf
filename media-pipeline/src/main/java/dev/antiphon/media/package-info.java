/// The stream model that every speech provider implements. Read [Transformer] first.
@NullMarked
package dev.antiphon.media;

import org.jspecify.annotations.NullMarked;
