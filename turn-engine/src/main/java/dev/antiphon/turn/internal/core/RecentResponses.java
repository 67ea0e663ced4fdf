package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// The call's latest responses, oldest first. More than one is live when a new response starts
/// while the last one's tail plays; those that have ended are kept to recognise their echo.
final class RecentResponses {
  private static final int KEPT = 4;
  private static final int MAX_LIVE = 32;

  /// How much further back than the length of a text its echo may have begun, in code points.
  private static final int ECHO_LOOK_BACK = 80;

  private final List<TrackedResponse> recent = new ArrayList<>();
  private long lastId;

  /// Returns false for a response that was already seen.
  boolean start(long id) {
    if (id <= lastId) {
      return false;
    }
    lastId = id;
    while (recent.size() >= (recent.isEmpty() || recent.getFirst().isLive() ? MAX_LIVE : KEPT)) {
      recent.removeFirst();
    }
    recent.add(new TrackedResponse(id));
    return true;
  }

  void progress(TurnEvent.PlaybackProgress progress) {
    for (TrackedResponse response : recent) {
      boolean current = response.id == progress.responseId() && response.isLive();
      if (current && progress.heard().length() >= response.heard.length()) {
        response.heard = progress.heard();
        response.playing = progress.playing();
      }
    }
  }

  /// Ends this response and, as they play in order, those before it. Returns whether one of them
  /// had not been told to stop.
  boolean end(long id, long now) {
    lastId = Math.max(lastId, id);
    boolean ranOut = false;
    for (TrackedResponse response : recent) {
      if (response.id <= id && response.isLive()) {
        ranOut |= response.isRunning();
        response.endedMillis = now;
      }
    }
    return ranOut;
  }

  /// A yield stops everything that is live.
  void markYielded(long now) {
    for (TrackedResponse response : recent) {
      if (response.isRunning()) {
        response.yieldedMillis = now;
      }
    }
  }

  @Nullable TrackedResponse newest(Predicate<TrackedResponse> wanted) {
    for (int i = recent.size() - 1; i >= 0; i--) {
      if (wanted.test(recent.get(i))) {
        return recent.get(i);
      }
    }
    return null;
  }

  @Nullable TrackedResponse live() {
    return newest(TrackedResponse::isLive);
  }

  @Nullable TrackedResponse running() {
    return newest(TrackedResponse::isRunning);
  }

  /// What speech that begins now would overlap, or null if nothing is audible.
  @Nullable Overlap overlap() {
    TrackedResponse speaking = null;
    String heard = "";
    for (TrackedResponse response : recent) {
      if (response.isRunning() && response.audible) {
        speaking = response;
        heard = TextOps.join(heard, response.heard);
      }
    }
    return speaking == null ? null : new Overlap(speaking, heard);
  }

  /// The words that `text` could be an echo of. Words played long before it are left out, since the
  /// user may be quoting them.
  String echoSource(String text, long playingAtMillis) {
    String played = "";
    for (TrackedResponse response : recent) {
      if (response.audible && response.endedMillis >= playingAtMillis) {
        String heard = TextOps.tail(response.heard, TextOps.length(text) + ECHO_LOOK_BACK);
        played = TextOps.join(played, TextOps.join(heard, response.playing));
      }
    }
    return played;
  }
}
