package dev.antiphon.providers.internal.doubao.tts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Usage;
import dev.antiphon.media.internal.codec.Mp3TagFilter;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.DoubaoErrors;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.transform.SampleAligner;
import java.io.ByteArrayOutputStream;
import java.util.Base64;

/// Reads the JSON lines of one response, and hands on audio that can be joined to the next one's.
///
/// **Threads.** One thread pushes; any thread may ask [#isComplete].
final class TtsResponseReader {
  private static final int MAX_LINE_BYTES = 8 << 20;
  private static final String SUCCESS = "20000000";

  private final TtsConfig config;
  private final AudioFormat format;
  private final DoubaoErrors errors;
  private final SynthesisSession.AudioOut out;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final Mp3TagFilter tags = new Mp3TagFilter();
  private final SampleAligner samples = new SampleAligner();
  private long audioBytes;
  private volatile boolean complete;

  TtsResponseReader(TtsConfig config, DoubaoErrors errors, SynthesisSession.AudioOut out) {
    this.config = config;
    this.format = config.format();
    this.errors = errors;
    this.out = out;
  }

  boolean hasAudio() {
    return audioBytes > 0;
  }

  boolean isComplete() {
    return complete;
  }

  /// Takes the body's next bytes, and says whether they gave any audio.
  boolean push(byte[] bytes) {
    long before = audioBytes;
    int start = 0;
    for (int at = 0; at < bytes.length && !complete; at++) {
      if (bytes[at] == '\n') {
        line.write(bytes, start, at - start);
        readLine(Json.parse(line.toByteArray()));
        start = at + 1;
      }
    }
    line.write(bytes, start, bytes.length - start);
    if (line.size() > MAX_LINE_BYTES) {
      throw errors.of(Kind.PROTOCOL, "sent a line of more than 8 MiB");
    }
    return audioBytes > before;
  }

  /// The body has ended. Its last line need not have a line break, but may have been cut.
  void end() {
    JsonNode last = Json.parse(line.toByteArray());
    if (last.isObject()) {
      readLine(last);
    }
    if (!complete) {
      throw errors.of(Kind.CONNECTION, "ended its answer before the end of the speech");
    }
  }

  private void readLine(JsonNode json) {
    if (json.isObject()) {
      switch (json.path("code").asText(json.path("header").path("code").asText("0"))) {
        case "0" -> emit(audioIn(json), false);
        case SUCCESS -> finish(json);
        default -> throw errors.reported("", json.toString());
      }
    } else if (!line.toString(UTF_8).isBlank()) {
      throw errors.of(Kind.PROTOCOL, "sent a line that is no JSON object");
    }
    line.reset();
  }

  private void finish(JsonNode json) {
    complete = true;
    emit(audioIn(json), true);
    long characters = json.path("usage").path("text_words").asLong();
    config.reportUsage(Usage.Modality.TEXT, Usage.Unit.CHARACTER, characters, 0, 0);
    if (!hasAudio()) {
      throw errors.of(Kind.SERVER, "reported success, but sent no audio");
    }
  }

  private byte[] audioIn(JsonNode json) {
    try {
      return Base64.getDecoder().decode(json.path("data").asText(""));
    } catch (IllegalArgumentException e) {
      throw errors.of(Kind.PROTOCOL, "sent audio that is not base64");
    }
  }

  private void emit(byte[] bytes, boolean last) {
    byte[] audio =
        switch (config.encoding) {
          case MP3 -> tags.push(bytes, last);
          case PCM -> samples.align(bytes);
          default -> bytes;
        };
    if (audio.length > 0) {
      audioBytes += audio.length;
      out.audio(format, audio);
    }
  }
}
