package dev.antiphon.internal.assembly;

import dev.antiphon.agent.Agent;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnPolicy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// What an embedder supplies. Where a part is null, the settings choose it.
public record CustomParts(
    Agent.@Nullable Factory agents,
    @Nullable Recognizer recognizer,
    @Nullable Synthesizer synthesizer,
    @Nullable TurnManagerProvider turnManager,
    @Nullable EndOfTurnClassifier endOfTurn,
    @Nullable InterruptionClassifier interruption,
    @Nullable Supplier<TurnPolicy> policy) {

  public static final CustomParts NONE = new CustomParts(null, null, null, null, null, null, null);
}
