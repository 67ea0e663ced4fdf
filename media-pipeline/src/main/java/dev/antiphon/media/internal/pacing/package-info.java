/// Sending audio at the speed at which it is played, and spacing reconnects.
@NullMarked
package dev.antiphon.media.internal.pacing;

import org.jspecify.annotations.NullMarked;
