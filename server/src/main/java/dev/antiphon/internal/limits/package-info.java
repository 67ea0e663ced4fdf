/// The means by which a client is kept from taking more than its share of time and memory.
@NullMarked
package dev.antiphon.internal.limits;

import org.jspecify.annotations.NullMarked;
