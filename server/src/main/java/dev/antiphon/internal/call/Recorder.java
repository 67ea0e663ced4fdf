package dev.antiphon.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// Records what a call's history does not: usage, and responses that the call's end cuts short.
/// Call thread only.
public final class Recorder {
  /// How much audio may go uncounted when a node dies.
  private static final long USAGE_MILLIS = 5_000;

  private final FactSink sink;
  private final LongSupplier inputMillis;
  private final LongSupplier playedNanos;
  private final List<ResponseOutput> unfinished = new ArrayList<>();
  private IntSupplier unclaimedInput = () -> 0;
  private IntSupplier unclaimedOutput = () -> 0;
  private long inputCounted;
  private long outputCounted;
  private long usageDue = USAGE_MILLIS;
  private boolean justCounted;

  Recorder(FactSink sink, LongSupplier inputMillis, LongSupplier playedNanos) {
    this.sink = sink;
    this.inputMillis = inputMillis;
    this.playedNanos = playedNanos;
  }

  void add(JournalRecord fact) {
    sink.add(fact);
  }

  /// Has the call's last usage take the tokens that a service reported and no response claimed. It
  /// may be called before the call thread starts.
  public void countAtEnd(IntSupplier inputTokens, IntSupplier outputTokens) {
    unclaimedInput = inputTokens;
    unclaimedOutput = outputTokens;
  }

  void opened(ResponseOutput response) {
    unfinished.add(response);
  }

  void finished(ResponseOutput response) {
    unfinished.remove(response);
  }

  /// Records these tokens, with the audio that has passed since the last time.
  void used(@Nullable String responseId, int inputTokens, int outputTokens) {
    long input = Math.max(0, inputMillis.getAsLong() - inputCounted);
    long output = Math.max(0, playedNanos.getAsLong() / 1_000_000 - outputCounted);
    justCounted = true;
    inputCounted += input;
    outputCounted += output;
    if (inputTokens != 0 || outputTokens != 0 || input != 0 || output != 0) {
      sink.add(new JournalRecord.Used(responseId, inputTokens, outputTokens, input, output));
    }
  }

  /// Records usage if no response has for a while, and returns when to ask again.
  long advance(long nowMillis) {
    if (!justCounted && nowMillis >= usageDue) {
      used(null, 0, 0);
    }
    if (justCounted) {
      justCounted = false;
      usageDue = nowMillis + USAGE_MILLIS;
    }
    return usageDue;
  }

  void close() {
    unfinished.forEach(ResponseOutput::abandon);
    unfinished.clear();
    used(null, unclaimedInput.getAsInt(), unclaimedOutput.getAsInt());
  }
}
