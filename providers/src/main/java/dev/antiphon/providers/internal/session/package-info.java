/// What a call needs of its speech providers, and how any stage fails.
@NullMarked
package dev.antiphon.providers.internal.session;

import org.jspecify.annotations.NullMarked;
