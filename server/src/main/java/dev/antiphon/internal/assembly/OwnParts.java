package dev.antiphon.internal.assembly;

import dev.antiphon.agent.Agent;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.turn.TurnManagerProvider;
import org.jspecify.annotations.Nullable;

/// What an embedder supplies. Where a part is null, the settings choose it.
public record OwnParts(
    Agent.@Nullable Factory agents,
    @Nullable Recognizer recognizer,
    @Nullable Synthesizer synthesizer,
    @Nullable TurnManagerProvider turnManager) {

  public static final OwnParts NONE = new OwnParts(null, null, null, null);
}
