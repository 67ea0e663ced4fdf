package dev.antiphon.turn.internal.replay;

import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.internal.core.Tuning;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One call's turn events, with the decisions that were made on each.
///
/// @param callId the call, as its server named it
/// @param policy `standard`, `hold`, or `custom` for one that a program supplied
/// @param tuning the coordinator's, and the call's
/// @param steps in order
/// @param complete false if recording fell behind or reached its size limit, and so stopped early
public record TurnRecording(
    String callId, String policy, Tuning tuning, List<Step> steps, boolean complete) {
  static final String MAGIC = "antiphon-turns";
  static final int VERSION = 2;

  /// Many hours of talk.
  static final long MAX_BYTES = 64L << 20;

  /// One event, `millis` after the call began.
  public record Step(long millis, TurnEvent event, List<RecordedDecision> decisions) {}

  /// Reads a file of any version up to this one.
  ///
  /// @throws DamagedException if the file is not a whole recording that this release can read
  public static TurnRecording read(Path file) throws IOException {
    return new RecordingReader(file).read();
  }

  /// Its message names the file, the line and the cause.
  public static final class DamagedException extends IOException {
    DamagedException(Path file, int line, @Nullable String cause) {
      super(file + ", line " + line + ": " + cause);
    }
  }
}
