package dev.antiphon.providers.doubao;

import dev.antiphon.media.AudioFormat.Encoding;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.OptionValues;
import dev.antiphon.providers.internal.doubao.tts.TtsConfig;
import dev.antiphon.providers.internal.doubao.tts.TtsRequest;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import java.util.List;
import java.util.function.Consumer;

/// A [Synthesizer] on Doubao's Seed TTS 2.0 or, for a cloned voice, ICL 2.0. It makes one HTTP
/// request a sentence, and gives Ogg Opus unless told otherwise.
public final class DoubaoSynthesizer extends SegmentSynthesizer {
  /// The vendor states no limit; its older API took about this many Chinese characters.
  private static final int MAX_CHARS = 300;

  private static final List<Integer> RATES =
      List.of(8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000);

  private final TtsConfig config;

  private DoubaoSynthesizer(TtsConfig config) {
    super((segment, request, out) -> TtsRequest.speak(config, segment, request, out), MAX_CHARS);
    this.config = config;
  }

  /// A stock voice of `seed-tts-2.0`: `zh_female_vv_uranus_bigtts`, which speaks Chinese and
  /// English.
  public static DoubaoSynthesizer seed(DoubaoClient client) {
    return of(client, "seed-tts-2.0", "zh_female_vv_uranus_bigtts");
  }

  /// One of the account's cloned voices of `seed-icl-2.0`, whose names usually start with `S_`.
  public static DoubaoSynthesizer cloned(DoubaoClient client, String speaker) {
    return of(client, "seed-icl-2.0", OptionValues.notBlank(speaker, "speaker"));
  }

  private static DoubaoSynthesizer of(DoubaoClient client, String resourceId, String speaker) {
    return new DoubaoSynthesizer(new TtsConfig(client.account, resourceId, speaker));
  }

  /// This synthesiser with the speaker to use when a client names no voice, or one of OpenAI's.
  public DoubaoSynthesizer withSpeaker(String speaker) {
    return with(c -> c.speaker = OptionValues.notBlank(speaker, "speaker"));
  }

  /// This synthesiser with another resource id, such as `seed-tts-1.0`. The speaker must match it.
  public DoubaoSynthesizer withResourceId(String resourceId) {
    return with(c -> c.model = OptionValues.headerValue(resourceId, "resource id"));
  }

  /// The service goes no slower than half speed.
  @Override
  public DoubaoSynthesizer withVoice(String asked, double speed) {
    return with(c -> c.voice = asked.strip())
        .with(c -> c.speechRate = OptionValues.speechRate(speed));
  }

  /// This synthesiser giving `PCM`, `OGG_OPUS` (one chained file a sentence) or `MP3` (without
  /// tags).
  public DoubaoSynthesizer withOutput(Encoding encoding) {
    if (encoding != Encoding.PCM && encoding != Encoding.OGG_OPUS && encoding != Encoding.MP3) {
      throw new IllegalArgumentException(
          "The output must be PCM, OGG_OPUS or MP3, not " + encoding);
    }
    return with(c -> c.encoding = encoding);
  }

  /// This synthesiser with another rate than 24,000 Hz for PCM and MP3. Opus is always 48,000 Hz.
  public DoubaoSynthesizer withSampleRate(int rate) {
    if (!RATES.contains(rate)) {
      throw new IllegalArgumentException(
          "The sample rate must be one of " + RATES + ", not " + rate);
    }
    return with(c -> c.rate = rate);
  }

  /// This synthesiser reporting the billed characters of each request.
  public DoubaoSynthesizer withUsage(Consumer<Usage> callback) {
    return with(c -> c.usage = callback);
  }

  @Override
  public String toString() {
    return config.model + " of " + config.account;
  }

  private DoubaoSynthesizer with(Consumer<TtsConfig> change) {
    return new DoubaoSynthesizer(config.with(change));
  }
}
