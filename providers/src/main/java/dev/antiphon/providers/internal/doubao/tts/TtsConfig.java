package dev.antiphon.providers.internal.doubao.tts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.doubao.AdapterConfig;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.speech.StockVoices;
import java.util.Locale;

/// What a synthesiser asks for.
public final class TtsConfig extends AdapterConfig<TtsConfig> {
  /// Who speaks unless [#voice] names one of the service's speakers.
  public String speaker;

  /// The voice that a client asked for.
  public String voice = "";

  /// From -50 (half speed) to 100 (double).
  public int speechRate;

  public AudioFormat.Encoding encoding = AudioFormat.Encoding.OGG_OPUS;

  /// The sample rate of PCM and MP3.
  public int rate = 24_000;

  public TtsConfig(DoubaoAccount account, String resourceId, String speaker) {
    super(account, resourceId);
    this.speaker = speaker;
  }

  AudioFormat format() {
    return encoding == AudioFormat.Encoding.OGG_OPUS
        ? AudioFormat.of(encoding)
        : new AudioFormat(encoding, rate, 1);
  }

  byte[] requestBody(String text) {
    ObjectNode body = Json.object();
    body.putObject("user").put("uid", "antiphon");
    ObjectNode params =
        body.putObject("req_params")
            .put("text", text)
            .put("speaker", StockVoices.choose(voice, speaker));
    ObjectNode audio =
        params
            .putObject("audio_params")
            .put("format", encoding.name().toLowerCase(Locale.ROOT))
            .put("sample_rate", format().rate());
    if (speechRate != 0) {
      audio.put("speech_rate", speechRate);
    }
    // By default the service skips text in brackets, which the caller takes to have been spoken.
    params.put("additions", "{\"max_length_to_filter_parenthesis\":0}");
    return Json.bytes(body);
  }
}
