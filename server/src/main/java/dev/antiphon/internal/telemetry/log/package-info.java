/// Keeps the log out of the way of audio, and says which call a line is about.
@NullMarked
package dev.antiphon.internal.telemetry.log;

import org.jspecify.annotations.NullMarked;
