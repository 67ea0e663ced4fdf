/// Reads and validates settings. [Setting] declares each one.
@NullMarked
package dev.antiphon.internal.settings;

import org.jspecify.annotations.NullMarked;
