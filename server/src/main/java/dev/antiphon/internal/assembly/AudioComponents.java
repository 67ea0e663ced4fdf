package dev.antiphon.internal.assembly;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.Resampler;
import dev.antiphon.providers.internal.local.SileroVad;
import dev.antiphon.providers.internal.vad.FastVad;
import dev.antiphon.providers.internal.vad.PlainSilero;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.nio.file.Path;
import java.time.Duration;

/// Loads the voice activity model, the Opus codec and the resampler that suit the settings and this
/// JVM. One that cannot be had throws an [IllegalStateException] with a message for the user.
public record AudioComponents(Settings settings) {
  private static final Duration RESAMPLER_WAIT = Duration.ofSeconds(3);

  /// Has the resampler's vector code compiled, which asks the same of the JVM as the fast voice
  /// model does. On a crowded machine that ends after start-up, and the first calls do without it.
  static void prepareResampler() {
    if (FastVad.suitsThisJvm()) {
      try {
        Thread.ofPlatform()
            .daemon()
            .name("load-resampler")
            .start(Resampler::useVectorApi)
            .join(RESAMPLER_WAIT);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /// Lets the bundled model warm up beside the rest of start-up. A user's fails now, if it is going
  /// to, and not after a long download.
  void prepareVoiceModel() {
    Runnable load = () -> newVoiceModel().close();
    if (settings.find(Setting.VAD_MODEL).isPresent()) {
      load.run();
    } else {
      Thread.ofPlatform().daemon().name("load-vad").start(load);
    }
  }

  /// A new voice activity model, which the caller closes.
  public VoiceModel newVoiceModel() {
    return settings
        .find(Setting.VAD_MODEL)
        .map(AudioComponents::usersVoiceModel)
        .orElseGet(() -> FastVad.obstacle().isEmpty() ? FastVad.open() : new PlainSilero());
  }

  /// Only the bundled file is known to have the graph that we compute ourselves.
  private static VoiceModel usersVoiceModel(Path file) {
    try {
      return SileroVad.from(file);
    } catch (IllegalArgumentException e) {
      throw new SettingsException(Setting.VAD_MODEL + ": " + e.getMessage(), e);
    } catch (LinkageError e) {
      throw new IllegalStateException(
          Setting.VAD_MODEL
              + " needs ONNX Runtime, which the dependency dev.antiphon:antiphon-local-speech"
              + " brings. It did not load: "
              + e,
          e);
    }
  }

  public String describeVoiceModel() {
    if (settings.find(Setting.VAD_MODEL).isPresent()) {
      return "Silero, on ONNX Runtime; for far less CPU, unset " + Setting.VAD_MODEL;
    }
    return FastVad.obstacle()
        .map(remedy -> "Silero, in plain Java; for far less CPU, " + remedy)
        .orElse("Silero, on the Vector API");
  }

  public OpusCodec opus() {
    return switch (settings.get(Setting.OPUS_CODEC)) {
      case "concentus" -> OpusCodec.concentus();
      case "libopus" -> OpusCodec.libopus().orElseThrow(AudioComponents::noLibopus);
      default -> OpusCodec.best();
    };
  }

  private static SettingsException noLibopus() {
    return new SettingsException(
        Setting.OPUS_CODEC + " is libopus, which did not load. Install it, or use auto.");
  }
}
