package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/// What HTTP TTS accepts as its request.
final class TtsRules {
  /// The vendor gives no number.
  private static final int MAX_CHARACTERS = 1024;

  private static final Map<String, String> SPEAKERS =
      Map.of(
          "seed-tts-2.0", "\\w+_uranus_bigtts",
          "seed-tts-1.0", "\\w+_(moon|mars)_bigtts",
          "seed-icl-2.0", "S_\\w+",
          "seed-icl-1.0", "S_\\w+");

  private static final Shape REQUEST =
      Shape.of(
          """
          user.uid string
          req_params! object
          req_params.text! string
          req_params.speaker string
          req_params.model seed-tts-2.0-standard|seed-tts-2.0-expressive
          req_params.additions string
          req_params.audio_params! object
          req_params.audio_params.format mp3|ogg_opus|pcm
          req_params.audio_params.sample_rate 8000|16000|22050|24000|32000|44100|48000
          req_params.audio_params.bit_rate 64000..160000
          req_params.audio_params.speech_rate -50..100
          req_params.audio_params.loudness_rate -50..100
          req_params.audio_params.emotion string
          req_params.audio_params.emotion_scale 1..5
          req_params.audio_params.enable_subtitle bool
          req_params.audio_params.enable_timestamp bool
          """);

  private static final Shape ADDITIONS =
      Shape.of(
          """
          post_process.pitch -12..12
          explicit_language string
          disable_markdown_filter bool
          max_length_to_filter_parenthesis 0..100
          silence_duration 0..30000
          context_texts[] string
          section_id string
          """);

  private TtsRules() {}

  static Voice check(JsonNode message, String resource) {
    REQUEST.check(message, Refused.BAD_PARAMETER);
    JsonNode params = message.path("req_params");
    ADDITIONS.check(
        Json.parse(params.path("additions").asText("{}").getBytes(UTF_8)), Refused.BAD_PARAMETER);
    checkSpeaker(params.path("speaker").asText(), resource);
    require(!params.has("model") || resource.contains("icl"), "model is for cloned voices only");
    String text = params.path("text").asText();
    Refused.unless(
        text.codePointCount(0, text.length()) <= MAX_CHARACTERS,
        new Refusal(200, 40402003, "TTSExceededTextLimit: exceed max limit"));
    Refused.unless(
        text.codePoints().anyMatch(Character::isLetterOrDigit),
        new Refusal(200, 45002001, "No readable text!"));
    int rate = params.at("/audio_params/sample_rate").asInt(24_000);
    return switch (params.at("/audio_params/format").asText("mp3")) {
      case "pcm" -> new Voice(Voice.Format.INT16, rate);
      case "mp3" -> new Voice(Voice.Format.MP3, rate);
      default -> new Voice(Voice.Format.OGG, rate);
    };
  }

  private static void checkSpeaker(String speaker, String resource) {
    Refused.unless(!speaker.isEmpty(), 45002000, "speaker is empty");
    require(speaker.endsWith("_bigtts") || speaker.startsWith("S_"), "unknown speaker " + speaker);
    Refused.unless(
        speaker.matches(SPEAKERS.get(resource.replace("-concurr", ""))), Refusal.WRONG_RESOURCE);
  }

  private static void require(boolean acceptable, String problem) {
    Refused.unless(acceptable, Refused.BAD_PARAMETER, problem);
  }
}
