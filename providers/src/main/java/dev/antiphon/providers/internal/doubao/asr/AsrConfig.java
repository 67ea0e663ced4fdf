package dev.antiphon.providers.internal.doubao.asr;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import dev.antiphon.providers.internal.doubao.Service;
import java.time.Duration;
import java.util.function.Consumer;

/// How a recogniser runs.
public record AsrConfig(
    DoubaoAccount account, Model model, boolean interim, Waits waits, Consumer<Usage> usage) {

  /// What each session is asked for.
  ///
  /// @param locale such as `ja-JP`, or empty for Chinese and English
  /// @param endWindowMillis the silence that makes an utterance definite
  public record Model(String resourceId, String locale, int endWindowMillis) {}

  /// The deadlines that are ASR's own.
  ///
  /// @param pause how long the input may pause before its session is finished
  /// @param finalResult how long the result may take after the last packet
  public record Waits(Duration pause, Duration finalResult) {}

  /// Only the endpoint that holds its text back takes a language.
  public boolean streams() {
    return model.locale().isEmpty();
  }

  Service service() {
    return streams() ? Service.ASR : Service.ASR_ANY_LANGUAGE;
  }

  JsonNode request() {
    ObjectNode body = DoubaoJson.object();
    body.putObject("user").put("uid", "antiphon");
    ObjectNode audio =
        body.putObject("audio")
            .put("format", "pcm")
            .put("codec", "raw")
            .put("rate", 16_000)
            .put("bits", 16)
            .put("channel", 1);
    if (!model.locale().isEmpty()) {
      audio.put("language", model.locale());
    }
    body.putObject("request")
        .put("model_name", "bigmodel")
        .put("show_utterances", true)
        .put("result_type", "single")
        .put("end_window_size", model.endWindowMillis())
        .put("force_to_speech_time", 1_000);
    return body;
  }
}
