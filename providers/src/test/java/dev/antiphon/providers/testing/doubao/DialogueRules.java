package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;

/// What Realtime Dialogue accepts in StartSession.
final class DialogueRules {
  static final String JUPITER_VOICES =
      "zh_(female_(vv|xiaohe)|male_(yunzhou|xiaotian))_jupiter_bigtts"
          + "|en_(male_tim|female_(dacey|stokie))_uranus_bigtts";

  private static final int INVALID_START = 42000020;

  /// The fields that Duplex takes too, under `extension`.
  static final String SHARED_FIELDS =
      """
      asr.extra.end_smooth_window_ms 500..50000
      asr.extra.enable_custom_vad bool
      asr.extra.enable_asr_twopass bool
      asr.extra.context.hotwords[].word! string
      tts.extra object
      tts.audio_config.speech_rate -50..100
      tts.audio_config.loudness_rate -50..100
      dialog.dialog_context[].role! user|assistant
      dialog.dialog_context[].text! string
      dialog.dialog_context[].timestamp 0..9999999999999
      dialog.extra.strict_audit bool
      dialog.extra.audit_response string
      dialog.extra.enable_user_query_exit bool
      dialog.extra.enable_music bool
      dialog.extra.enable_volc_websearch bool
      dialog.extra.volc_websearch_api_key string
      dialog.extra.volc_websearch_type web|web_summary|web_agent
      dialog.extra.volc_websearch_bot_id string
      dialog.extra.volc_websearch_result_count 1..10
      dialog.extra.volc_websearch_no_result_message string
      """;

  private static final Shape START =
      Shape.of(
          SHARED_FIELDS
              + """
              asr.audio_info.format! speech_opus
              asr.audio_info.sample_rate! 16000
              asr.audio_info.channel! 1
              asr! object
              asr.extra! object
              tts! object
              tts.extra! object
              tts.speaker! string
              tts.audio_config.format ogg_opus|pcm|pcm_s16le
              tts.audio_config.sample_rate 24000
              tts.audio_config.channel 1
              dialog! object
              dialog.bot_name string
              dialog.system_role string
              dialog.speaking_style string
              dialog.character_manifest string
              dialog.dialog_id string
              dialog.extra! object
              dialog.extra.model! string
              dialog.extra.input_mod audio|keep_alive|push_to_talk|text|audio_file
              dialog.extra.recv_timeout 10..120
              dialog.extra.enable_conversation_truncate bool
              dialog.extra.output_modalities[] text|audio
              """);

  private DialogueRules() {}

  static void checkStart(JsonNode message) {
    START.check(message, INVALID_START);
    JsonNode dialog = message.path("dialog");
    String model = dialog.at("/extra/model").asText();
    boolean general = model.equals("1.2.1.1");
    Refused.unless(
        general || model.equals("2.2.0.0"), Refused.BAD_PARAMETER, "unknown model " + model);
    for (String field :
        general
            ? List.of("character_manifest")
            : List.of("bot_name", "system_role", "speaking_style")) {
      Refused.unless(
          !dialog.has(field), INVALID_START, "dialog." + field + " is for the other model");
    }
    Refused.unless(
        dialog.path("bot_name").asText().length() <= 20, INVALID_START, "bot_name is too long");
    Refused.unless(
        alternates(dialog.path("dialog_context")), INVALID_START, "invalid dialog_context");
  }

  /// The service finds that out only when it has a reply to speak.
  static boolean hasSpeaker(JsonNode start) {
    boolean general = start.at("/dialog/extra/model").asText().equals("1.2.1.1");
    return start.at("/tts/speaker").asText().matches(general ? JUPITER_VOICES : "(saturn|S)_\\w+");
  }

  static boolean alternates(JsonNode context) {
    return context.size() % 2 == 0
        && IntStream.range(0, context.size())
            .allMatch(
                i ->
                    context.get(i).path("role").asText().equals(i % 2 == 0 ? "user" : "assistant"));
  }

  /// The output formats of Dialogue and Duplex, where plain `pcm` means floats.
  static Voice voice(String format) {
    return switch (format) {
      case "pcm_s16le" -> new Voice(Voice.Format.INT16, 24_000);
      case "pcm" -> new Voice(Voice.Format.FLOAT32, 24_000);
      default -> new Voice(Voice.Format.OGG, 24_000);
    };
  }
}
