/// The pipeline of separate stages: recogniser, turn manager, agent and synthesiser. Read [Cascade]
/// first. Everything here runs on the call thread, except [Generation].
@NullMarked
package dev.antiphon.internal.cascade;

import org.jspecify.annotations.NullMarked;
