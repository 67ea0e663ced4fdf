package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.internal.speech.StockVoices;
import java.net.http.HttpRequest;
import java.util.Map;

/// A [Synthesizer] that asks `/audio/speech` for each sentence. Its output is always PCM.
public final class OpenAiSynthesizer implements Synthesizer {
  /// Far below the service's 4,096, because some servers send nothing until all is synthesised.
  private static final int MAX_CHARS = 500;

  private static final int MAX_BYTES = 64 << 20;
  private static final String USUAL_VOICE = "alloy";

  private final OpenAiEndpoint endpoint;
  private final AudioFormat format;
  private final boolean wav;
  private final String configuredVoice;
  private final String askedVoice;
  private final double speed;

  /// A synthesiser that asks for `pcm` and takes it to be 24 kHz.
  public OpenAiSynthesizer(OpenAiEndpoint endpoint) {
    this(endpoint, AudioFormat.pcm(24_000), false, "", "", 1);
  }

  private OpenAiSynthesizer(
      OpenAiEndpoint endpoint,
      AudioFormat format,
      boolean wav,
      String configuredVoice,
      String askedVoice,
      double speed) {
    this.endpoint = endpoint;
    this.format = format;
    this.wav = wav;
    this.configuredVoice = configuredVoice;
    this.askedVoice = askedVoice;
    this.speed = speed;
  }

  /// This synthesiser with the rate that the server's `pcm` has, and that `wav` is converted to.
  public OpenAiSynthesizer withSampleRate(int rate) {
    return new OpenAiSynthesizer(
        endpoint, AudioFormat.pcm(rate), wav, configuredVoice, askedVoice, speed);
  }

  /// This synthesiser asking for `wav`, which states its own rate.
  public OpenAiSynthesizer withWav() {
    return new OpenAiSynthesizer(endpoint, format, true, configuredVoice, askedVoice, speed);
  }

  /// This synthesiser with the voice to use when a client names none, or one of OpenAI's own. Stock
  /// clients send those unasked, and other servers do not have them.
  public OpenAiSynthesizer withDefaultVoice(String voice) {
    return new OpenAiSynthesizer(endpoint, format, wav, voice.strip(), askedVoice, speed);
  }

  @Override
  public OpenAiSynthesizer withVoice(String voice, double speed) {
    return new OpenAiSynthesizer(endpoint, format, wav, configuredVoice, voice.strip(), speed);
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return new SegmentSynthesizer(this::speak, MAX_CHARS).transform(scope, input);
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }

  private String voice() {
    if (configuredVoice.isEmpty()) {
      return askedVoice.isEmpty() ? USUAL_VOICE : askedVoice;
    }
    return StockVoices.choose(askedVoice, configuredVoice);
  }

  private void speak(String segment, Scope scope, SegmentSynthesizer.AudioOut out)
      throws InterruptedException {
    ObjectNode body =
        Json.object()
            .put("model", endpoint.model)
            .put("input", segment)
            .put("voice", voice())
            .put("response_format", wav ? "wav" : "pcm");
    if (speed != 1) {
      body.put("speed", speed);
    }
    try (var request = new ApiRequest(endpoint, "/audio/speech", MAX_BYTES)) {
      scope.own(request);
      request.post(
          "application/json", HttpRequest.BodyPublishers.ofByteArray(Json.bytes(body)), Map.of());
      var answer = new SpeechAnswer(request, format, out);
      if (wav) {
        answer.readWav();
      } else {
        answer.readPcm();
      }
    }
  }
}
