package dev.antiphon.providers.cartesia;

import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.speech.SynthesisTransform;
import dev.antiphon.providers.internal.streaming.ContextSynthesis;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.VoiceOptions;
import java.time.Duration;

/// A [Synthesizer] on Cartesia's WebSocket API, which gives PCM and the time of each word. Each
/// call has one socket. A method throws [IllegalArgumentException] for a value that cannot be sent.
public final class CartesiaSynthesizer extends SynthesisSession.Provider {
  private final SocketEndpoint endpoint;
  private final VoiceOptions options;

  /// A synthesiser that uses `sonic-3.5` and one of the vendor's stock voices.
  public CartesiaSynthesizer(String apiKey) {
    this(
        SocketEndpoint.of("Cartesia", "https://api.cartesia.ai", apiKey, "sonic-3.5"),
        VoiceOptions.of("e07c00bc-4134-4eae-9ea4-1a55fb45746b"));
  }

  private CartesiaSynthesizer(SocketEndpoint endpoint, VoiceOptions options) {
    this.endpoint = endpoint;
    this.options = options;
  }

  /// This synthesiser at another address than `https://api.cartesia.ai`.
  public CartesiaSynthesizer withBaseUrl(String url) {
    return new CartesiaSynthesizer(endpoint.withBaseUrl(url), options);
  }

  public CartesiaSynthesizer withModel(String model) {
    return new CartesiaSynthesizer(endpoint.withModel(model), options);
  }

  /// This synthesiser waiting another time than 10 s for each piece of a sentence's audio.
  public CartesiaSynthesizer withTimeout(Duration timeout) {
    return new CartesiaSynthesizer(endpoint.withTimeout(timeout), options);
  }

  /// This synthesiser with the voice to use unless a client names another of this vendor's.
  public CartesiaSynthesizer withDefaultVoice(String voiceId) {
    return new CartesiaSynthesizer(endpoint, options.withConfiguredVoice(voiceId));
  }

  /// This synthesiser told the language of its text, as an ISO 639-1 code.
  public CartesiaSynthesizer withLanguage(String language) {
    return new CartesiaSynthesizer(endpoint, options.withLanguage(language));
  }

  /// This synthesiser asking for 8, 16, 22.05, 44.1 or 48 kHz instead of 24. The rate is in hertz.
  public CartesiaSynthesizer withSampleRate(int rate) {
    return new CartesiaSynthesizer(endpoint, options.withSampleRate(rate));
  }

  /// A name that is not a UUID gives the default voice. The speed is kept from 0.6 to 1.5.
  @Override
  public CartesiaSynthesizer withVoice(String voice, double speed) {
    return new CartesiaSynthesizer(endpoint, options.withAsked(voice, speed));
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return SynthesisTransform.start(this, SynthesisSession.MAX_SENTENCE_CHARS, scope, input);
  }

  @Override
  protected SynthesisSession openSession(Scope call) {
    return new ContextSynthesis(new CartesiaProtocol(endpoint, options), call);
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
