package dev.antiphon.providers.openai;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.internal.speech.StockVoices;

/// A [Synthesizer] that asks `/audio/speech` for each sentence. Its output is always PCM.
public final class OpenAiSynthesizer extends SegmentSynthesizer {
  /// Far below the service's 4,096, because some servers send nothing until all is synthesised.
  private static final int MAX_CHARS = 500;

  private static final String USUAL_VOICE = "alloy";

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
    String voice = chooseVoice(askedVoice, configuredVoice);
    super(new SpeechRequests(endpoint, format, wanted == Wanted.PCM, voice, speed), MAX_CHARS);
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
  public String toString() {
    return endpoint.toString();
  }

  private static String chooseVoice(String asked, String configured) {
    if (configured.isEmpty()) {
      return asked.isEmpty() ? USUAL_VOICE : asked;
    }
    return StockVoices.choose(asked, configured);
  }
}
