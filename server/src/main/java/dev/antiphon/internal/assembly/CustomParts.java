package dev.antiphon.internal.assembly;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Phrases;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.turn.AcousticClassifier;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnPolicy;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// What an embedder supplies. Where a part is null, the settings choose it.
///
/// @param phrases by ISO 639-1 code
public record CustomParts(
    Agent.@Nullable Factory agents,
    Stages primary,
    Stages fallback,
    Map<String, Phrases> phrases,
    @Nullable TurnManagerProvider turnManager,
    @Nullable EndOfTurnClassifier endOfTurn,
    @Nullable InterruptionClassifier interruption,
    @Nullable AcousticClassifier acoustic,
    @Nullable Supplier<TurnPolicy> policy) {
  public static final CustomParts NONE =
      new CustomParts(null, Stages.NONE, Stages.NONE, Map.of(), null, null, null, null, null);

  /// One tier's providers.
  public record Stages(
      @Nullable Recognizer recognizer, @Nullable Agent model, @Nullable Synthesizer synthesizer) {
    public static final Stages NONE = new Stages(null, null, null);
  }
}
