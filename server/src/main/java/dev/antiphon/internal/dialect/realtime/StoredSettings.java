package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.JsonNode;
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
            options.reply(),
            Minted.NONE);
    return of(session).without("expires_at");
  }

  static ObjectNode of(Session session) {
    ObjectNode json = SessionJson.write(session).without(LEFT_OUT);
    return session.minted().id().isEmpty()
        ? json
        : json.set(Minted.FIELD, session.minted().write());
  }

  /// The session of a resumed call, from all of its records' settings merged.
  static Session restore(Session initial, ObjectNode stored) {
    ObjectNode settings = Json.object();
    settings.setAll(stored);
    JsonNode minted = settings.remove(Minted.FIELD);
    Session session =
        SessionJson.merge(initial, new Fields(settings, new UnknownFields(initial.id())), true);
    if (minted != null) {
      return session.boundTo(Minted.read(minted));
    }
    // Only the first record has the expiry.
    return stored.has("expires_at") ? session : session.boundTo(Minted.UNKNOWN);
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
