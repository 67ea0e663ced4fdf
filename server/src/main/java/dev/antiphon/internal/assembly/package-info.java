/// Turns settings into providers, and providers into a running server.
@NullMarked
package dev.antiphon.internal.assembly;

import org.jspecify.annotations.NullMarked;
