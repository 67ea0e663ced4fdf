package dev.antiphon.providers.elevenlabs;

import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.speech.SynthesisTransform;
import dev.antiphon.providers.internal.streaming.ContextSynthesis;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.VoiceOptions;
import java.time.Duration;

/// A [Synthesizer] on ElevenLabs' multi-context API, which gives PCM and the time of each word.
/// Each call has one socket. A method throws [IllegalArgumentException] for a value that cannot be
/// sent.
public final class ElevenLabsSynthesizer extends SynthesisSession.Provider {
  private final SocketEndpoint endpoint;
  private final VoiceOptions options;

  /// A synthesiser that uses `eleven_flash_v2_5` and one of the vendor's stock voices.
  public ElevenLabsSynthesizer(String apiKey) {
    this(
        SocketEndpoint.of("ElevenLabs", "https://api.elevenlabs.io", apiKey, "eleven_flash_v2_5"),
        VoiceOptions.of("JBFqnCBsd6RMkjVDRZzb"));
  }

  private ElevenLabsSynthesizer(SocketEndpoint endpoint, VoiceOptions options) {
    this.endpoint = endpoint;
    this.options = options;
  }

  /// This synthesiser at another address than `https://api.elevenlabs.io`.
  public ElevenLabsSynthesizer withBaseUrl(String url) {
    return new ElevenLabsSynthesizer(endpoint.withBaseUrl(url), options);
  }

  public ElevenLabsSynthesizer withModel(String model) {
    return new ElevenLabsSynthesizer(endpoint.withModel(model), options);
  }

  /// This synthesiser waiting another time than 10 s for each piece of a sentence's audio.
  public ElevenLabsSynthesizer withTimeout(Duration timeout) {
    return new ElevenLabsSynthesizer(endpoint.withTimeout(timeout), options);
  }

  /// This synthesiser with the voice to use unless a client names another of this vendor's.
  public ElevenLabsSynthesizer withDefaultVoice(String voiceId) {
    return new ElevenLabsSynthesizer(endpoint, options.withConfiguredVoice(voiceId));
  }

  /// This synthesiser told the language of its text, as an ISO 639-1 code.
  public ElevenLabsSynthesizer withLanguage(String language) {
    return new ElevenLabsSynthesizer(endpoint, options.withLanguage(language));
  }

  /// This synthesiser asking for 8, 16, 22.05, 44.1 or 48 kHz instead of 24. The rate is in hertz.
  public ElevenLabsSynthesizer withSampleRate(int rate) {
    return new ElevenLabsSynthesizer(endpoint, options.withSampleRate(rate));
  }

  /// A name that is not 20 letters and digits gives the default voice. The speed is kept from 0.7
  /// to 1.2.
  @Override
  public ElevenLabsSynthesizer withVoice(String voice, double speed) {
    return new ElevenLabsSynthesizer(endpoint, options.withAsked(voice, speed));
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return SynthesisTransform.start(this, SynthesisSession.MAX_SENTENCE_CHARS, scope, input);
  }

  @Override
  protected SynthesisSession openSession(Scope call) {
    return new ContextSynthesis(new ElevenLabsProtocol(endpoint, options), call);
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
