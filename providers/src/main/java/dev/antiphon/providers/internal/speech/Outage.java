package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Chunk;
import org.jspecify.annotations.Nullable;

/// Decides when a caller is told that a service gives no session: once for each outage, and not for
/// one that a quick retry hides. One thread uses it.
public final class Outage {
  private static final String ROUTE_ID = "antiphon.session";
  private static final long NOTICE_AFTER_NANOS = 2_000_000_000L;

  private boolean underWay;
  private boolean told;
  private long beganAt;

  /// The output chunk by which an adapter that goes on retrying says so.
  public static Chunk notice(Chunk.Failure cause) {
    return Chunk.route(ROUTE_ID, Chunk.Role.USER, "", "").beginning().failing(cause);
  }

  /// Null for any other chunk.
  public static Chunk.@Nullable Failure causeOf(Chunk chunk) {
    return chunk.streamId().equals(ROUTE_ID) ? chunk.failure() : null;
  }

  /// Notes an attempt that failed, and says whether to tell the caller.
  ///
  /// @param since when the attempt began or, if it had a session, lost it
  /// @param lasting whether the cause is known not to pass at once
  public boolean failed(long since, long now, boolean lasting) {
    if (!underWay) {
      underWay = true;
      beganAt = since;
    }
    boolean due = !told && (lasting || now - beganAt >= NOTICE_AFTER_NANOS);
    told |= due;
    return due;
  }

  /// A session has run.
  public void end() {
    underWay = false;
    told = false;
  }
}
