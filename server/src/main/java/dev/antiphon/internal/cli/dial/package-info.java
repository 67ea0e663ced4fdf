/// A client that plays recordings into a call as a person would speak them. Read [DialClient]
/// first.
@NullMarked
package dev.antiphon.internal.cli.dial;

import org.jspecify.annotations.NullMarked;
