@NullMarked
package dev.antiphon.media.internal.jit;

import org.jspecify.annotations.NullMarked;
