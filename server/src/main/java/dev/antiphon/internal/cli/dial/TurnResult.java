package dev.antiphon.internal.cli.dial;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// How one clip was answered.
///
/// @param transcript what the server heard
/// @param reply the text of its answer
/// @param latency from the last sample of speech to the first audio of the reply, if any came
/// @param problem why the turn failed, or null
public record TurnResult(
    String transcript, String reply, @Nullable Duration latency, @Nullable String problem) {}
