package dev.antiphon.providers.internal.doubao.dialogue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.doubao.Account;
import dev.antiphon.providers.internal.doubao.Conversation;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import java.time.Duration;

/// How a Dialogue transform runs.
///
/// @param stall how long a reply may make no progress before its session counts as lost
/// @param endWindowMillis the silence that ends speech, or 0 for the vendor's default
public record DialogueConfig(
    Account account, Mode mode, Conversation options, Duration stall, int endWindowMillis) {
  public static final int MIN_END_WINDOW_MILLIS = 500;
  public static final int MAX_END_WINDOW_MILLIS = 50_000;

  /// What the user sends, and who ends a turn.
  public enum Mode {
    PUSH_TO_TALK("push_to_talk"),
    CONTINUOUS("keep_alive"),
    TEXT("text");

    private final String wireName;

    Mode(String wireName) {
      this.wireName = wireName;
    }
  }

  /// The payload of StartSession.
  JsonNode startSession(String dialogId) {
    ObjectNode body = DoubaoJson.object();
    if (mode != Mode.TEXT) {
      body.putObject("asr")
          .putObject("audio_info")
          .put("format", "speech_opus")
          .put("sample_rate", 16_000)
          .put("channel", 1);
    }
    if (mode == Mode.CONTINUOUS && endWindowMillis > 0) {
      body.withObjectProperty("asr")
          .putObject("extra")
          .put("end_smooth_window_ms", endWindowMillis)
          .put("enable_custom_vad", true);
    }
    ObjectNode audio =
        body.putObject("tts")
            .put("speaker", options.voice())
            .putObject("audio_config")
            .put("format", options.outputName())
            .put("sample_rate", Conversation.RATE)
            .put("channel", 1);
    if (options.speechRate() != 0) {
      audio.put("speech_rate", options.speechRate());
    }
    ObjectNode dialog = body.putObject("dialog");
    if (!options.instructions().isEmpty()) {
      boolean rolePlay = options.model().startsWith("2.");
      dialog.put(rolePlay ? "character_manifest" : "system_role", options.instructions());
    }
    if (!dialogId.isEmpty()) {
      dialog.put("dialog_id", dialogId);
    }
    dialog.putObject("extra").put("model", options.model()).put("input_mod", mode.wireName);
    return body;
  }
}
