package dev.antiphon.internal.hearing;

import dev.antiphon.internal.call.Pipeline;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The audio of one input, from its first speech to its cut, and its recognition. Call thread only.
public final class Take {
  static final long UNSET = -1;

  /// Told the final text, or why there is none.
  record Outcome(Consumer<String> transcribed, Consumer<RuntimeException> failed) {}

  private final String itemId;

  /// The audio, if it is a recording and not on the tape.
  byte @Nullable [] clip;

  long from = UNSET;

  /// How far it is worth transcribing: the last speech stop, or the cut.
  long to = UNSET;

  @Nullable Outcome outcome;
  @Nullable Recognition recognition;
  @Nullable TapeFeed feed;

  /// Where the audio of [#recognition] ends.
  long recognisedTo = UNSET;

  long dueMillis = Pipeline.NO_DEADLINE;
  long runStartedMillis;
  long closedMillis;
  boolean retried;
  String reportedText = "";
  boolean reportedEndpoint;

  /// Whether a second run has yet to reach the text that the first one reported.
  boolean catchingUp;

  Take(String itemId) {
    this.itemId = itemId;
  }

  /// The id of the item that it may become.
  public String itemId() {
    return itemId;
  }

  public long startMillis() {
    return Math.max(0, from) / Tape.SAMPLES_PER_MILLI;
  }

  public long endMillis() {
    return Math.max(startMillis(), to / Tape.SAMPLES_PER_MILLI);
  }

  public long durationMillis() {
    return clip != null ? clip.length / 2 / Tape.SAMPLES_PER_MILLI : endMillis() - startMillis();
  }

  boolean isEmpty() {
    return clip == null && (from == UNSET || to <= from);
  }

  void cancelRecognition() {
    if (recognition != null) {
      recognition.cancel();
    }
    recognition = null;
    feed = null;
    recognisedTo = UNSET;
    dueMillis = Pipeline.NO_DEADLINE;
  }
}
