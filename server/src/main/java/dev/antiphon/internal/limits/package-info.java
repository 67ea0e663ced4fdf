/// Limits on each client's use of processor time and memory.
@NullMarked
package dev.antiphon.internal.limits;

import org.jspecify.annotations.NullMarked;
