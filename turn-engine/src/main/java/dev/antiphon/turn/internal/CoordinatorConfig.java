package dev.antiphon.turn.internal;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.Tuning;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// What every call's coordinator is made from. It records only if `recordings` names a folder.
public record CoordinatorConfig(
    EndOfTurnClassifier endOfTurn,
    InterruptionClassifier interruption,
    Supplier<TurnPolicy> policy,
    Tuning tuning,
    @Nullable Path recordings) {}
