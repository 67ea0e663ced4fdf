package dev.antiphon.providers.internal.doubao.tts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import java.util.function.Consumer;

/// What a synthesiser asks for.
///
/// @param speechRate from -50 (half speed) to 100 (double)
public record TtsConfig(
    DoubaoAccount account,
    String resourceId,
    String speaker,
    AudioFormat format,
    int speechRate,
    Consumer<Usage> usage) {

  byte[] requestBody(String text) {
    ObjectNode body = DoubaoJson.object();
    body.putObject("user").put("uid", "antiphon");
    ObjectNode params = body.putObject("req_params").put("text", text).put("speaker", speaker);
    ObjectNode audio =
        params
            .putObject("audio_params")
            .put("format", formatName())
            .put("sample_rate", format.rate());
    if (speechRate != 0) {
      audio.put("speech_rate", speechRate);
    }
    // By default the service skips text in brackets, which the caller takes to have been spoken.
    params.put("additions", "{\"max_length_to_filter_parenthesis\":0}");
    return DoubaoJson.bytes(body);
  }

  private String formatName() {
    return switch (format.encoding()) {
      case OGG_OPUS -> "ogg_opus";
      case MP3 -> "mp3";
      default -> "pcm";
    };
  }
}
