/// The threads that all calls depend on, and who is told when one dies.
@NullMarked
package dev.antiphon.media.internal.thread;

import org.jspecify.annotations.NullMarked;
