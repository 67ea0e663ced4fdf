package dev.antiphon.internal.assembly;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.internal.cli.demo.DemoAgent;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.Resampler;
import dev.antiphon.providers.internal.local.SileroVad;
import dev.antiphon.providers.internal.vad.FastVad;
import dev.antiphon.providers.internal.vad.PlainSilero;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.providers.local.LocalSpeech;
import dev.antiphon.providers.openai.OpenAiChat;
import dev.antiphon.providers.openai.OpenAiEndpoint;
import dev.antiphon.providers.openai.OpenAiRecognizer;
import dev.antiphon.providers.openai.OpenAiSynthesizer;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The providers that the settings choose. Each is made only when it is asked for, and any thread
/// may ask. One that cannot be had throws an [IllegalStateException] with a message for the user.
public final class Providers implements AutoCloseable {
  public static final String LOCAL = "local";
  public static final String OPENAI = "openai";

  private static final int USUAL_PCM_RATE = 24_000;
  private static final Duration RESAMPLER_PATIENCE = Duration.ofSeconds(3);
  private static final Duration SHORTEST_STALL = Duration.ofSeconds(60);

  private final Settings settings;
  private final Map<Setting.Service, OpenAiEndpoint> endpoints = new ConcurrentHashMap<>();
  private final Classifiers classifiers;
  private @Nullable LocalSpeech local;
  private boolean closed;

  public Providers(Settings settings) {
    this.settings = settings;
    this.classifiers = new Classifiers(settings);
  }

  public Settings settings() {
    return settings;
  }

  public Classifiers classifiers() {
    return classifiers;
  }

  public DoubaoProviders doubao() {
    return new DoubaoProviders(settings);
  }

  public Recognizer recognizer() {
    return switch (settings.recognition()) {
      case LOCAL -> local().recognizer();
      case OPENAI -> {
        var remote = new OpenAiRecognizer(endpoint(Setting.ASR));
        yield settings.find(Setting.ASR_LANGUAGE).map(remote::withLanguage).orElse(remote);
      }
      default -> doubao().recognizer();
    };
  }

  public Synthesizer synthesizer() {
    return switch (settings.synthesis()) {
      case LOCAL -> localVoice();
      case OPENAI -> {
        var remote =
            new OpenAiSynthesizer(endpoint(Setting.TTS))
                .withDefaultVoice(settings.find(Setting.TTS_VOICE).orElse(""));
        String format = settings.find(Setting.TTS_FORMAT).orElse("");
        Optional<Integer> rate = settings.find(Setting.TTS_SAMPLE_RATE);
        if (format.equals("pcm") || rate.isPresent()) {
          remote = remote.withSampleRate(rate.orElse(USUAL_PCM_RATE));
        }
        yield format.equals("wav") ? remote.withWav() : remote;
      }
      default -> doubao().synthesizer();
    };
  }

  /// The local voice, whichever provider speaks the replies.
  public Synthesizer localVoice() {
    return local().synthesizer();
  }

  /// Gives each call the language model, or the demo agent if there is none.
  public Function<CallInfo, Agent> models() {
    if (!hasModel()) {
      return call -> new DemoAgent(call::hangUp, Clock.system(ZoneId.systemDefault()));
    }
    OpenAiChat chat =
        new OpenAiChat(endpoint(Setting.LLM))
            .withExtraBody(settings.find(Setting.LLM_EXTRA_BODY).orElse("{}"))
            .withHistoryChars(settings.get(Setting.LLM_HISTORY_CHARS));
    return settings.get(Setting.LLM_CALL_CONTROL)
        ? call -> CallControl.over(chat, call)
        : _ -> chat;
  }

  /// Has the resampler's vector code compiled, which asks the same of the JVM as the fast voice
  /// model does. On a crowded machine that ends after start-up, and the first calls do without it.
  static void prepareResampler() {
    if (FastVad.suitsThisJvm()) {
      try {
        Thread.ofPlatform()
            .daemon()
            .name("load-resampler")
            .start(Resampler::useVectorApi)
            .join(RESAMPLER_PATIENCE);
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
        .map(Providers::usersVoiceModel)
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
      case "libopus" -> OpusCodec.libopus().orElseThrow(Providers::noLibopus);
      default -> OpusCodec.best();
    };
  }

  private static SettingsException noLibopus() {
    return new SettingsException(
        List.of(Setting.OPUS_CODEC + " is libopus, which did not load. Install it, or use auto."));
  }

  /// The backstop for a stage that makes no progress, well past any provider's own deadline.
  public Duration stallTimeout() {
    return Stream.of(Setting.ASR, Setting.LLM, Setting.TTS)
        .map(service -> settings.get(service.timeout()).multipliedBy(2))
        .reduce(SHORTEST_STALL, (a, b) -> a.compareTo(b) > 0 ? a : b);
  }

  public String describeRecognizer() {
    return describe(settings.recognition(), Setting.ASR, this::recognizer);
  }

  public String describeSynthesizer() {
    return describe(settings.synthesis(), Setting.TTS, this::synthesizer);
  }

  private String describe(String provider, Setting.Service service, Supplier<Transformer> adapter) {
    return switch (provider) {
      case LOCAL -> "local, English";
      case OPENAI -> endpoint(service).toString();
      default -> adapter.get().toString();
    };
  }

  public String describeModel() {
    return hasModel()
        ? endpoint(Setting.LLM).toString()
        : "the built-in demo; set " + Setting.LLM.baseUrl() + " for a language model";
  }

  private boolean hasModel() {
    return settings.find(Setting.LLM.baseUrl()).isPresent();
  }

  private OpenAiEndpoint endpoint(Setting.Service service) {
    return endpoints.computeIfAbsent(service, _ -> Endpoints.of(service, settings));
  }

  private synchronized LocalSpeech local() {
    if (closed) {
      throw new IllegalStateException("The providers are closed");
    }
    if (local == null) {
      LocalSpeech.Builder builder = LocalSpeech.builder().progress(System.err);
      settings.find(Setting.MODEL_DIR).ifPresent(builder::modelDirectory);
      settings.find(Setting.TTS_DICTIONARY).ifPresent(builder::dictionary);
      try {
        local = builder.build();
      } catch (IllegalStateException e) {
        throw new IllegalStateException(
            "%s. Add it, or choose other providers with %s and %s."
                .formatted(e.getMessage(), Setting.ASR_PROVIDER, Setting.TTS_PROVIDER),
            e);
      }
    }
    return local;
  }

  /// Frees the local models, and cancels the classifiers' requests. Repeats do nothing.
  @Override
  public synchronized void close() {
    classifiers.close();
    if (local != null && !closed) {
      local.close();
    }
    closed = true;
  }
}
