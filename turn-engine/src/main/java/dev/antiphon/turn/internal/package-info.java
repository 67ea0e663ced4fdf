/// Runs the coordinator's core in a live call. Its threads and its clock are all here.
@NullMarked
package dev.antiphon.turn.internal;

import org.jspecify.annotations.NullMarked;
