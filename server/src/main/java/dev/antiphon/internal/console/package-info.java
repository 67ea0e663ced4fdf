/// What browsers fetch: the console, the client module that it is built on, and the server's
/// status.
@NullMarked
package dev.antiphon.internal.console;

import org.jspecify.annotations.NullMarked;
