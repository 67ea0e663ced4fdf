package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.AudioFormat;
import java.time.Duration;

/// The options that Dialogue and Duplex have in common. Each sends them in its own format.
public abstract class RealtimeConfig<C extends RealtimeConfig<C>> extends AdapterConfig<C> {
  /// The sample rate of both services' speech.
  public static final int RATE = 24_000;

  public String instructions = "";
  public String voice = "zh_female_vv_jupiter_bigtts";

  /// From -50 (half speed) to 100 (double).
  public int speechRate;

  /// Empty to let the service choose one.
  public String dialogId = "";

  /// Bare Opus, or PCM at [#RATE].
  public AudioFormat output = AudioFormat.of(AudioFormat.Encoding.OPUS);

  /// How long a response may make no progress.
  public Duration stall = Duration.ofSeconds(60);

  protected RealtimeConfig(DoubaoAccount account, String model) {
    super(account, model);
  }

  /// Both services' name for the output. Their plain `pcm` is 32-bit float.
  protected final String outputName() {
    return output.encoding() == AudioFormat.Encoding.PCM ? "pcm_s16le" : "ogg_opus";
  }
}
