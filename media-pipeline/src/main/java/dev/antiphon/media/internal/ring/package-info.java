/// Hand-offs between threads: rings, the frame pool, and [Signal], which does all the parking.
@NullMarked
package dev.antiphon.media.internal.ring;

import org.jspecify.annotations.NullMarked;
