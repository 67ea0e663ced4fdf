/// The coordinator's decisions, with no clock, thread, lock or I/O. Read [Coordinator] first.
@NullMarked
package dev.antiphon.turn.internal.core;

import org.jspecify.annotations.NullMarked;
