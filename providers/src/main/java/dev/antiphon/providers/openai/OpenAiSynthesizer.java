package dev.antiphon.providers.openai;

import dev.antiphon.providers.internal.openai.ApiEndpoint;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.internal.speech.StockVoices;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// A [Synthesizer] that asks `/audio/speech` for each sentence. Its output is always PCM.
public final class OpenAiSynthesizer implements Synthesizer {
  /// Far below the service's 4,096, because some servers send nothing until all is synthesised.
  private static final int MAX_CHARS = 500;

  private static final int MAX_BYTES = 64 << 20;
  private static final String USUAL_VOICE = "alloy";

  private static final Pattern INPUT_TOO_LONG =
      Pattern.compile("(?i)too long|(?:input|text).{0,60}\\d characters");
  private static final int MIN_CHARS_TO_HALVE = 100;

  /// What to ask for. Bare samples are played only at a rate that the user or the server states.
  private enum Wanted {
    DEFAULT,
    WAV,
    PCM
  }

  private final OpenAiEndpoint endpoint;
  private final AudioFormat format;
  private final Wanted wanted;
  private final String configuredVoice;
  private final String askedVoice;
  private final double speed;

  /// A synthesiser that asks for `wav`, which states its own rate, and gives it at 24 kHz.
  public OpenAiSynthesizer(OpenAiEndpoint endpoint) {
    this(endpoint, AudioFormat.pcm(24_000), Wanted.DEFAULT, "", "", 1);
  }

  private OpenAiSynthesizer(
      OpenAiEndpoint endpoint,
      AudioFormat format,
      Wanted wanted,
      String configuredVoice,
      String askedVoice,
      double speed) {
    this.endpoint = endpoint;
    this.format = format;
    this.wanted = wanted;
    this.configuredVoice = configuredVoice;
    this.askedVoice = askedVoice;
    this.speed = speed;
  }

  /// This synthesiser asking for `pcm`, which the server sends at this rate. With [#withWav] it is
  /// the rate that `wav` is converted to.
  public OpenAiSynthesizer withSampleRate(int rate) {
    Wanted asked = wanted == Wanted.WAV ? Wanted.WAV : Wanted.PCM;
    return new OpenAiSynthesizer(
        endpoint, AudioFormat.pcm(rate), asked, configuredVoice, askedVoice, speed);
  }

  /// This synthesiser asking for `wav`, even if it is given a sample rate.
  public OpenAiSynthesizer withWav() {
    return new OpenAiSynthesizer(endpoint, format, Wanted.WAV, configuredVoice, askedVoice, speed);
  }

  /// This synthesiser with the voice to use when a client names none, or one of OpenAI's own. Stock
  /// clients send those unasked, and other servers do not have them.
  public OpenAiSynthesizer withDefaultVoice(String voice) {
    return new OpenAiSynthesizer(endpoint, format, wanted, voice.strip(), askedVoice, speed);
  }

  @Override
  public OpenAiSynthesizer withVoice(String voice, double speed) {
    return new OpenAiSynthesizer(endpoint, format, wanted, configuredVoice, voice.strip(), speed);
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
            .put("response_format", wanted == Wanted.PCM ? "pcm" : "wav");
    if (speed != 1) {
      body.put("speed", speed);
    }
    try (var request = endpoint.request("/audio/speech", MAX_BYTES)) {
      scope.own(request);
      request.post(body, Map.of());
      var answer = new SpeechAnswer(request, format, out);
      if (wanted == Wanted.PCM) {
        answer.readPcm();
      } else {
        answer.readAtStatedRate(Json.text(body, "response_format"));
      }
    } catch (ApiEndpoint.Refusal refusal) {
      if (segment.length() < MIN_CHARS_TO_HALVE || !INPUT_TOO_LONG.matcher(refusal.body).find()) {
        throw refusal;
      }
      for (String half : halves(segment)) {
        speak(half, scope, out);
      }
    }
  }

  /// For a server with a lower limit than ours, such as Groq. It cuts between words if it can.
  private static List<String> halves(String segment) {
    int middle = segment.offsetByCodePoints(0, segment.codePointCount(0, segment.length()) / 2);
    int space = segment.lastIndexOf(' ', middle);
    int cut = space > middle / 2 ? space : middle;
    return List.of(segment.substring(0, cut).strip(), segment.substring(cut).strip());
  }
}
