package dev.antiphon.internal.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallOptions;
import java.time.Instant;
import java.util.List;

/// The data of `settings` records: the protocol's `session` object, whatever the call's dialect.
public final class StoredSettings {
  /// The id is the call's, and the rest never have a value.
  private static final List<String> LEFT_OUT =
      List.of("id", "object", "include", "truncation", "tracing", "prompt");

  private StoredSettings() {}

  /// For a dialect that has no session.
  public static ObjectNode of(CallOptions options) {
    var transcription = new Session.Transcription(Session.DEFAULT_MODEL, options.language(), "");
    var session =
        new Session(
            "",
            Instant.EPOCH,
            Session.DEFAULT_MODEL,
            false,
            options.inputFormat(),
            transcription,
            options.turnDetection(),
            options.reply());
    return of(session).without("expires_at");
  }

  static ObjectNode of(Session session) {
    return SessionJson.write(session).without(LEFT_OUT);
  }

  /// Only the top-level fields that differ, so that a small update never stores a long prompt
  /// again.
  static ObjectNode changes(Session before, Session after) {
    ObjectNode old = of(before);
    ObjectNode changed = Json.object();
    of(after)
        .forEachEntry(
            (name, value) -> {
              if (!value.equals(old.get(name))) {
                changed.set(name, value);
              }
            });
    return changed;
  }
}
