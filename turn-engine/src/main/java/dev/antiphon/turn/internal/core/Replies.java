package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// The call's latest responses, oldest first. More than one is live when a new response starts
/// while the last one's tail plays; those that have ended are kept to recognise their echo.
final class Replies {
  private static final int KEPT = 4;
  private static final int MAX_LIVE = 32;

  /// How much further back than the length of a text its echo may have begun, in code points.
  private static final int ECHO_REACH = 80;

  private final List<Reply> recent = new ArrayList<>();
  private long lastId;

  /// Returns whether the response is news.
  boolean start(long id) {
    if (id <= lastId) {
      return false;
    }
    lastId = id;
    while (recent.size() >= (recent.isEmpty() || recent.getFirst().isLive() ? MAX_LIVE : KEPT)) {
      recent.removeFirst();
    }
    recent.add(new Reply(id));
    return true;
  }

  void progress(TurnEvent.PlaybackProgress progress) {
    for (Reply reply : recent) {
      boolean current = reply.id == progress.responseId() && reply.isLive();
      if (current && progress.heard().length() >= reply.heard.length()) {
        reply.heard = progress.heard();
        reply.playing = progress.playing();
      }
    }
  }

  /// Ends this response and, as they play in order, those before it. Returns whether one of them
  /// had not been told to stop.
  boolean end(long id, long now) {
    lastId = Math.max(lastId, id);
    boolean ranOut = false;
    for (Reply reply : recent) {
      if (reply.id <= id && reply.isLive()) {
        ranOut |= reply.isRunning();
        reply.endedMillis = now;
      }
    }
    return ranOut;
  }

  /// A yield stops everything that is live.
  void markYielded(long now) {
    for (Reply reply : recent) {
      if (reply.isRunning()) {
        reply.yieldedMillis = now;
      }
    }
  }

  @Nullable Reply newest(Predicate<Reply> wanted) {
    for (int i = recent.size() - 1; i >= 0; i--) {
      if (wanted.test(recent.get(i))) {
        return recent.get(i);
      }
    }
    return null;
  }

  @Nullable Reply live() {
    return newest(Reply::isLive);
  }

  @Nullable Reply running() {
    return newest(Reply::isRunning);
  }

  /// What speech that begins now is an overlap of, if anything.
  @Nullable Overlap overlap() {
    Reply speaking = null;
    String heard = "";
    for (Reply reply : recent) {
      if (reply.isRunning() && reply.audible) {
        speaking = reply;
        heard = Texts.join(heard, reply.heard);
      }
    }
    return speaking == null ? null : new Overlap(speaking, heard);
  }

  /// The words that `text` could be an echo of. Those played long before it are the user's to
  /// quote.
  String echoSource(String text, long playingAtMillis) {
    String played = "";
    for (Reply reply : recent) {
      if (reply.audible && reply.endedMillis >= playingAtMillis) {
        String heard = Texts.tail(reply.heard, Texts.length(text) + ECHO_REACH);
        played = Texts.join(played, Texts.join(heard, reply.playing));
      }
    }
    return played;
  }
}
