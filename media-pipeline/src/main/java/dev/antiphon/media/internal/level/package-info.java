/// Tells silence from sound in audio that has not been decoded.
@NullMarked
package dev.antiphon.media.internal.level;

import org.jspecify.annotations.NullMarked;
