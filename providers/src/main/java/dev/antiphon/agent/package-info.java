/// What answers the caller. Read [Agent] first.
@NullMarked
package dev.antiphon.agent;

import org.jspecify.annotations.NullMarked;
