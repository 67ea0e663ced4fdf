/// What the resampler's and the voice model's Vector API kernels share.
@NullMarked
package dev.antiphon.media.internal.vector;

import org.jspecify.annotations.NullMarked;
