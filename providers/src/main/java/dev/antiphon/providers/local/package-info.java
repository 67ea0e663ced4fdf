/// English recognition and synthesis that run in the process and need no key.
@NullMarked
package dev.antiphon.providers.local;

import org.jspecify.annotations.NullMarked;
