/// Decides whether there is room for a call, and keeps track of those that are open.
@NullMarked
package dev.antiphon.internal.call.admission;

import org.jspecify.annotations.NullMarked;
