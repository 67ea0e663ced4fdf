/// Who holds the floor in a call. Read [TurnManager] first.
@NullMarked
package dev.antiphon.turn;

import org.jspecify.annotations.NullMarked;
