/// Who may open a call, whatever the dialect.
@NullMarked
package dev.antiphon.internal.access;

import org.jspecify.annotations.NullMarked;
