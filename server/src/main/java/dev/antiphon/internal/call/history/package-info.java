/// A call's history: what was said and heard, how it is journaled and restored, and the prompts
/// that are made of it. Like the core, it has no thread, clock or lock.
@NullMarked
package dev.antiphon.internal.call.history;

import org.jspecify.annotations.NullMarked;
