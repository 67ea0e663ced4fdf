package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.speech.StockVoices;
import java.time.Duration;
import java.util.function.Consumer;

/// The options that Dialogue and Duplex have in common. Each words them in its own way.
///
/// @param speechRate from -50 (half speed) to 100 (double)
/// @param dialogId empty to let the service choose one
/// @param output bare Opus, or PCM at [#RATE]
public record RealtimeConfig(
    String model,
    String instructions,
    String voice,
    int speechRate,
    String dialogId,
    AudioFormat output,
    Consumer<Usage> usage) {
  public static final int RATE = 24_000;

  /// How long a response may make no progress.
  public static final Duration STALL = Duration.ofSeconds(60);

  public static RealtimeConfig of(String model) {
    return new RealtimeConfig(
        model,
        "",
        "zh_female_vv_jupiter_bigtts",
        0,
        "",
        AudioFormat.of(AudioFormat.Encoding.OPUS),
        _ -> {});
  }

  public RealtimeConfig withModel(String other) {
    return new RealtimeConfig(
        OptionValues.notBlank(other, "model"), instructions, voice, speechRate, dialogId, output, usage);
  }

  public RealtimeConfig withInstructions(String other) {
    return new RealtimeConfig(model, other.strip(), voice, speechRate, dialogId, output, usage);
  }

  public RealtimeConfig withVoice(String other) {
    String chosen = StockVoices.choose(other.strip(), voice);
    return new RealtimeConfig(model, instructions, chosen, speechRate, dialogId, output, usage);
  }

  public RealtimeConfig withSpeed(double speed) {
    return new RealtimeConfig(
        model, instructions, voice, OptionValues.speechRate(speed), dialogId, output, usage);
  }

  public RealtimeConfig withDialogId(String other) {
    return new RealtimeConfig(model, instructions, voice, speechRate, other.strip(), output, usage);
  }

  public RealtimeConfig withOutput(AudioFormat.Encoding encoding) {
    AudioFormat format =
        switch (encoding) {
          case OPUS -> AudioFormat.of(encoding);
          case PCM -> AudioFormat.pcm(RATE);
          default ->
              throw new IllegalArgumentException("The output must be OPUS or PCM, not " + encoding);
        };
    return new RealtimeConfig(model, instructions, voice, speechRate, dialogId, format, usage);
  }

  public RealtimeConfig withUsage(Consumer<Usage> other) {
    return new RealtimeConfig(model, instructions, voice, speechRate, dialogId, output, other);
  }

  /// Both services' name for the output. Their plain `pcm` is 32-bit float.
  public String outputName() {
    return output.encoding() == AudioFormat.Encoding.PCM ? "pcm_s16le" : "ogg_opus";
  }

  public UsageMeter meter() {
    return new UsageMeter(model, usage);
  }
}
