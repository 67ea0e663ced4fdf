package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/// What AST accepts in StartSession. [Proto] has already refused undocumented fields.
final class AstRules {
  private static final String SET_A = "zh|en|de|fr|es|id|ja|pt";
  private static final String SET_B = SET_A + "|ko|tr|ms|nl|ro|pl|cs|ar|th|vi|ru|it";
  private static final String SOURCES = SET_B + "|yue-CN|sh-CN";

  /// Each with the resource that it belongs to.
  private static final Map<String, String> STOCK_VOICES =
      Map.of(
          "zh_female_vv_uranus_bigtts",
          "seed-tts-2.0",
          "zh_male_jingqiangkanye_emo_mars_bigtts",
          "seed-tts-1.0");

  private AstRules() {}

  static void checkStart(JsonNode message) {
    JsonNode source = message.path("source_audio");
    Refused.unless(
        source.path("format").asText().equals("wav")
            && source.path("codec").asText("raw").equals("raw")
            && source.path("rate").asInt() == Ear.RATE
            && source.path("bits").asInt() == 16
            && source.path("channel").asInt() == 1
            && !source.has("binary_data"),
        Refused.BAD_AUDIO,
        "invalid source_audio format");
    JsonNode request = message.path("request");
    require(request.path("mode").asText().matches("s2t|s2s"), "invalid mode");
    require(languagesFit(request), "unsupported language pair");
    String resource = STOCK_VOICES.get(request.path("speaker_id").asText());
    Refused.unless(
        resource == null || resource.equals(request.path("tts_resource_id").asText()),
        Refusal.WRONG_RESOURCE);
    int speed = request.path("speech_rate").asInt();
    require(speed >= -50 && speed <= 100, "invalid speech_rate");
    JsonNode corpus = request.path("corpus");
    require(
        corpus.path("hot_words_list").size() + corpus.path("glossary_list").size() <= 1000,
        "the corpus is too large");
  }

  static boolean speaks(JsonNode message) {
    return message.at("/request/mode").asText().equals("s2s");
  }

  static Voice voice(JsonNode message) {
    require(message.has("target_audio"), "s2s needs target_audio");
    int rate = message.at("/target_audio/rate").asInt();
    String format = message.at("/target_audio/format").asText();
    if (format.equals("ogg_opus")) {
      return new Voice(Voice.Format.OGG, 48_000);
    }
    Refused.unless(
        format.equals("pcm") && (rate == 16_000 || rate == 24_000),
        Refused.BAD_AUDIO,
        "invalid target_audio format");
    return new Voice(rate == 16_000 ? Voice.Format.INT16 : Voice.Format.FLOAT32, rate);
  }

  private static boolean languagesFit(JsonNode request) {
    String from = request.path("source_language").asText();
    String to = request.path("target_language").asText();
    if (from.equals("zhen") || to.equals("zhen")) {
      return from.equals(to);
    }
    boolean anchored = from.matches("zh|en") || to.matches("zh|en");
    if (request.path("mode").asText().equals("s2t")) {
      return anchored && from.matches(SOURCES) && to.matches(SET_B);
    }
    if (STOCK_VOICES.containsKey(request.path("speaker_id").asText())) {
      return from.matches(SOURCES) && to.matches("zh|en");
    }
    return anchored && from.matches(SET_A) && to.matches(SET_A);
  }

  static void require(boolean acceptable, String problem) {
    Refused.unless(acceptable, Refused.BAD_PARAMETER, problem);
  }
}
