package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Base64;

/// What Realtime Duplex accepts in its client events.
final class DuplexRules {
  private static final String ENVELOPE = "type! string\nevent_id string\n";

  static final Shape BARE = Shape.of(ENVELOPE);
  static final Shape SPEECH_TEXT = Shape.of(ENVELOPE + "text! string");
  static final Shape APPEND = Shape.of(ENVELOPE + "audio! string");

  static final Shape TOOL_RESULTS =
      Shape.of(
          ENVELOPE
              + """
              items! list
              items[].type message
              items[].call_id! string
              items[].role! tool
              items[].content! list
              items[].content[].type! input_text
              items[].content[].text! string
              """);

  private static final Shape SESSION =
      Shape.of(
          ENVELOPE
              + DialogueRules.SHARED_FIELDS.replaceAll("(?m)^(?=.)", "extension.")
              + """
              extension.dialog.extra.enable_loudness_norm bool
              session! object
              session.id string
              session.model! string
              session.instructions string
              session.audio! object
              session.audio.input! object
              session.audio.input.format! object
              session.audio.input.format.type! pcm|speech_opus
              session.audio.input.format.rate! 16000
              session.audio.output! object
              session.audio.output.format! object
              session.audio.output.format.type! pcm|pcm_s16le|ogg_opus
              session.audio.output.format.rate! 24000
              session.audio.output.voice! string
              session.audio.output.speed -50..100
              session.audio.output.loudness -50..100
              session.tools[].type! function
              session.tools[].name! string
              session.tools[].description string
              session.tools[].parameters any
              """);

  private DuplexRules() {}

  static void checkSession(JsonNode message) {
    SESSION.check(message, Refused.BAD_REQUEST);
    String model = message.at("/session/model").asText();
    Refused.unless(
        model.matches("1\\.2\\.6\\.[01]"), Refused.BAD_PARAMETER, "unknown model " + model);
    for (JsonNode tool : message.at("/session/tools")) {
      require(
          !tool.has("parameters") || tool.get("parameters").isObject(),
          "parameters must be an object");
    }
    require(
        DialogueRules.alternates(message.at("/extension/dialog/dialog_context")),
        "invalid dialog_context");
  }

  /// With any other voice the service writes its replies, speaks none, and reports nothing.
  static boolean hasVoice(JsonNode create) {
    String voice = create.at("/session/audio/output/voice").asText();
    return voice.matches(DialogueRules.JUPITER_VOICES + "|\\w+_uranus_bigtts");
  }

  static byte[] audio(JsonNode message) {
    APPEND.check(message, Refused.BAD_REQUEST);
    String text = message.path("audio").asText();
    require(text.length() % 4 == 0, "audio must be padded base64");
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new Refused(Refused.BAD_REQUEST, "invalid event payload: " + e.getMessage());
    }
  }

  static void require(boolean acceptable, String problem) {
    if (!acceptable) {
      throw new Refused(Refused.BAD_REQUEST, "invalid event payload: " + problem);
    }
  }
}
