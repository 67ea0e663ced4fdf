/// Asks a server what it offers.
@NullMarked
package dev.antiphon.providers.internal.catalog;

import org.jspecify.annotations.NullMarked;
