/// Sending audio at the speed at which it is played.
@NullMarked
package dev.antiphon.media.internal.pacing;

import org.jspecify.annotations.NullMarked;
