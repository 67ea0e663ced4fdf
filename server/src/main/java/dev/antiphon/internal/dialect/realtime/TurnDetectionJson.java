package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.TurnDetection.Semantic;
import dev.antiphon.internal.call.TurnDetection.Silence;
import dev.antiphon.internal.dialect.wire.WireJson;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads and writes `turn_detection`.
final class TurnDetectionJson {
  static final Semantic DEFAULT = new Semantic(0, true, true);

  private static final Silence DEFAULT_SILENCE = new Silence(0.5, 300, 500, 0, true, true);
  private static final int MAX_IDLE_MILLIS = 600_000;
  private static final Set<String> SEMANTIC_FIELDS =
      Set.of("type", "create_response", "interrupt_response", "eagerness");
  private static final Set<String> SILENCE_FIELDS =
      Set.of(
          "type",
          "create_response",
          "interrupt_response",
          "threshold",
          "prefix_padding_ms",
          "silence_duration_ms",
          "idle_timeout_ms");

  private TurnDetectionJson() {}

  /// The turn detection after an update of `audio.input`. A new type starts from its own defaults,
  /// and keeps the two switches that both types have.
  static @Nullable TurnDetection merge(@Nullable TurnDetection current, EventFields input) {
    if (!input.given("turn_detection")) {
      return input.has("turn_detection") ? null : current;
    }
    EventFields update = input.object("turn_detection");
    TurnDetection base = current == null ? DEFAULT : current;
    boolean create = update.merge("create_response", base.createResponse(), true, update::flag);
    boolean interrupt =
        update.merge("interrupt_response", base.interruptResponse(), true, update::flag);
    boolean bySilence =
        update.given("type")
            ? update.oneOf("type", "semantic_vad", "server_vad").equals("server_vad")
            : base instanceof Silence;
    return bySilence
        ? silence(base instanceof Silence same ? same : DEFAULT_SILENCE, update, create, interrupt)
        : semantic(base instanceof Semantic same ? same : DEFAULT, update, create, interrupt);
  }

  private static Silence silence(
      Silence base, EventFields update, boolean create, boolean interrupt) {
    update.expect(SILENCE_FIELDS);
    return new Silence(
        update.merge(
            "threshold",
            base.threshold(),
            DEFAULT_SILENCE.threshold(),
            name -> update.number(name, 0, 1)),
        update.merge(
            "prefix_padding_ms",
            base.prefixMillis(),
            DEFAULT_SILENCE.prefixMillis(),
            name -> update.integer(name, 0, TurnDetection.MAX_PREFIX_MILLIS)),
        update.merge(
            "silence_duration_ms",
            base.silenceMillis(),
            DEFAULT_SILENCE.silenceMillis(),
            name -> update.integer(name, 0, TurnDetection.MAX_SILENCE_MILLIS)),
        update.merge(
            "idle_timeout_ms",
            base.idleTimeoutMillis(),
            0,
            name -> update.integer(name, 1, MAX_IDLE_MILLIS)),
        create,
        interrupt);
  }

  private static Semantic semantic(
      Semantic base, EventFields update, boolean create, boolean interrupt) {
    update.expect(SEMANTIC_FIELDS);
    int longestPause =
        update.merge(
            "eagerness",
            base.longestPauseMillis(),
            0,
            name -> longestPauseMillis(update.oneOf(name, "auto", "low", "medium", "high")));
    return new Semantic(longestPause, create, interrupt);
  }

  private static int longestPauseMillis(String eagerness) {
    return switch (eagerness) {
      case "low" -> 8_000;
      case "medium" -> 4_000;
      case "high" -> 2_000;
      default -> 0;
    };
  }

  private static String eagerness(Semantic semantic) {
    return Stream.of("low", "medium", "high")
        .filter(name -> longestPauseMillis(name) == semantic.longestPauseMillis())
        .findFirst()
        .orElse("auto");
  }

  static @Nullable ObjectNode write(@Nullable TurnDetection detection) {
    if (detection == null) {
      return null;
    }
    ObjectNode json =
        switch (detection) {
          case Semantic semantic ->
              WireJson.object().put("type", "semantic_vad").put("eagerness", eagerness(semantic));
          case Silence silence ->
              WireJson.object()
                  .put("type", "server_vad")
                  .put("threshold", silence.threshold())
                  .put("prefix_padding_ms", silence.prefixMillis())
                  .put("silence_duration_ms", silence.silenceMillis())
                  .put(
                      "idle_timeout_ms",
                      silence.idleTimeoutMillis() == 0 ? null : silence.idleTimeoutMillis());
        };
    return json.put("create_response", detection.createResponse())
        .put("interrupt_response", detection.interruptResponse());
  }
}
