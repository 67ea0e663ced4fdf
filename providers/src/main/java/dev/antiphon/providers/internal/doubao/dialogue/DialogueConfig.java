package dev.antiphon.providers.internal.doubao.dialogue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.RealtimeConfig;
import dev.antiphon.providers.internal.http.Json;
import java.time.Duration;

/// How a Dialogue transform runs.
public final class DialogueConfig extends RealtimeConfig<DialogueConfig> {
  public static final int MAX_NAME_CHARS = 20;
  public static final int MIN_END_WINDOW_MILLIS = 500;
  public static final int MAX_END_WINDOW_MILLIS = 50_000;
  private static final int DEFAULT_END_WINDOW_MILLIS = 1_500;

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

  final Mode mode;

  /// The silence that ends speech, or 0 for the vendor's default.
  public int endWindowMillis;

  /// What it calls itself, or empty for what the instructions call it.
  public String name = "";

  public DialogueConfig(DoubaoAccount account, Mode mode) {
    super(account, "1.2.1.1");
    this.mode = mode;
  }

  Duration endWindow() {
    return Duration.ofMillis(endWindowMillis > 0 ? endWindowMillis : DEFAULT_END_WINDOW_MILLIS);
  }

  /// The payload of StartSession.
  JsonNode startSession(String dialogId) {
    ObjectNode body = Json.object();
    // The service refuses a start that lacks `asr.extra` or `tts.extra`.
    ObjectNode recognition = body.putObject("asr").putObject("extra");
    body.putObject("tts").putObject("extra");
    if (mode != Mode.TEXT) {
      body.withObjectProperty("asr")
          .putObject("audio_info")
          .put("format", "speech_opus")
          .put("sample_rate", 16_000)
          .put("channel", 1);
    }
    if (mode == Mode.CONTINUOUS && endWindowMillis > 0) {
      recognition.put("end_smooth_window_ms", endWindowMillis).put("enable_custom_vad", true);
    }
    ObjectNode audio =
        body.withObjectProperty("tts")
            .put("speaker", voice)
            .putObject("audio_config")
            .put("format", outputName())
            .put("sample_rate", RATE)
            .put("channel", 1);
    if (speechRate != 0) {
      audio.put("speech_rate", speechRate);
    }
    ObjectNode dialog = body.putObject("dialog");
    boolean rolePlay = model.startsWith("2.");
    if (!rolePlay) {
      dialog.put("bot_name", name.isEmpty() ? BotNames.in(instructions) : name);
    }
    if (!instructions.isEmpty()) {
      dialog.put(rolePlay ? "character_manifest" : "system_role", instructions);
    }
    if (!dialogId.isEmpty()) {
      dialog.put("dialog_id", dialogId);
    }
    dialog.putObject("extra").put("model", model).put("input_mod", mode.wireName);
    return body;
  }
}
