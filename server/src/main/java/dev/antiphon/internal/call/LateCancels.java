package dev.antiphon.internal.call;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// Some Realtime clients cancel whatever is running when they are told of speech. For a moment such
/// a cancel is about the response that was interrupted, and must not cost the speech its answer.
///
/// **Threads.** The call thread writes, and any may ask.
public final class LateCancels {
  /// A client's round trip, with room to spare.
  public static final long MILLIS = 500;

  private final LongSupplier clockMillis;
  private volatile long untilMillis;

  public LateCancels(LongSupplier clockMillis) {
    this.clockMillis = clockMillis;
  }

  public void interrupted() {
    untilMillis = clockMillis.getAsLong() + MILLIS;
  }

  /// The client knows of the next response, having asked for it.
  public void clientAsked() {
    untilMillis = 0;
  }

  /// Whether a cancel that names this id, or none, is for the current response.
  public boolean isMeant(String currentId, @Nullable String namedId) {
    return namedId == null ? clockMillis.getAsLong() >= untilMillis : namedId.equals(currentId);
  }
}
