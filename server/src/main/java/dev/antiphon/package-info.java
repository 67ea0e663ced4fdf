/// Runs the server inside another program. Read [Antiphon] first.
@NullMarked
package dev.antiphon;

import org.jspecify.annotations.NullMarked;
