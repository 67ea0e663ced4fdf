/// The command line. Results go to standard output, and everything else to standard error.
@NullMarked
package dev.antiphon.internal.cli;

import org.jspecify.annotations.NullMarked;
