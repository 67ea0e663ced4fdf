package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Classifiers.Chosen;
import dev.antiphon.internal.assembly.Journals;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.call.stages.service.SpeechService;
import dev.antiphon.internal.cli.dial.SpeechClip;
import dev.antiphon.internal.cli.dial.SpeechFinder;
import dev.antiphon.internal.settings.ClassifierSettings;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.transport.ServerIdentity;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "check", description = "Validate the settings and try each provider once.")
final class CheckCommand implements Callable<Integer> {
  private static final String SENTENCE = "This is a short test.";
  private static final int MAX_QUOTED_CHARS = 60;

  private static final Suspects NO_SUSPECTS = _ -> List.of();

  private final Terminal terminal;
  private int exitCode = ExitCode.OK;

  /// The synthesiser's sentence, for the recogniser; or silence if there is none.
  private short[] speech = new short[SpeechClip.RATE];

  /// Tries a stage, and says how it went.
  @FunctionalInterface
  private interface Trial {
    String run(Providers providers) throws Exception;
  }

  CheckCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    try (var providers = new Providers(terminal.settings(Map.of()))) {
      report("ok", "Settings", "valid");
      attempt("Opus codec", providers, _ -> providers.opus().name(), NO_SUSPECTS);
      Settings settings = providers.settings();
      if (settings.find(Setting.TLS_CERT_FILE).isPresent()) {
        attempt("TLS", providers, CheckCommand::identify, NO_SUSPECTS);
      }
      attempt("Journal", providers, _ -> Journals.check(settings), NO_SUSPECTS);
      if (settings.isCascade()) {
        tryCascade(providers, settings);
      } else {
        attempt("Pipeline", providers, CheckCommand::converse, DoubaoDiagnosis.pipeline(settings));
      }
    }
    return exitCode;
  }

  private void tryCascade(Providers providers, Settings settings) {
    attempt("Voice detection", providers, CheckCommand::detect, NO_SUSPECTS);
    attempt(
        "Synthesis",
        providers,
        this::speak,
        suspects(
            settings.synthesis(),
            SettingDiagnosis.of(Setting.TTS, settings),
            DoubaoDiagnosis.synthesis(settings)));
    attempt(
        "Recognition",
        providers,
        this::listen,
        suspects(
            settings.recognition(),
            SettingDiagnosis.of(Setting.ASR, settings),
            DoubaoDiagnosis.recognition(providers)));
    attempt("Agent", providers, CheckCommand::answer, SettingDiagnosis.of(Setting.LLM, settings));
    if (settings.turnManager().isEmpty()) {
      tryClassifiers(providers);
    }
  }

  private static Suspects suspects(String provider, Suspects ofOpenAi, Suspects ofDoubao) {
    return switch (provider) {
      case Providers.LOCAL -> NO_SUSPECTS;
      case Providers.OPENAI -> ofOpenAi;
      default -> ofDoubao;
    };
  }

  private static Suspects suspects(Optional<ClassifierSettings.Remote> classifier) {
    return classifier
        .map(remote -> SettingDiagnosis.of(remote.origin(), remote.model()))
        .orElse(NO_SUSPECTS);
  }

  private void tryClassifiers(Providers providers) {
    var chosen = new ClassifierSettings(providers.settings());
    var ending = providers.classifiers().endOfTurn();
    attempt("End of turn", providers, _ -> judgeEnding(ending), suspects(chosen.endOfTurn()));
    var overlap = providers.classifiers().interruption();
    attempt("Interruption", providers, _ -> judgeOverlap(overlap), suspects(chosen.interruption()));
  }

  private void attempt(String stage, Providers providers, Trial trial, Suspects blame) {
    try {
      report("ok", stage, trial.run(providers));
    } catch (Exception e) {
      exitCode = ExitCode.SOFTWARE;
      report("FAILED", stage, Objects.requireNonNullElse(e.getMessage(), e.toString()));
      String advice = e instanceof StreamException known ? blame.advice(known) : "";
      if (!advice.isEmpty()) {
        report("", "", advice);
      }
    }
  }

  private void report(String verdict, String stage, String detail) {
    terminal.print("%-7s %-16s %s".formatted(verdict, stage, detail));
  }

  private static String identify(Providers providers) {
    ServerIdentity identity = ServerIdentity.read(providers.settings()).orElseThrow();
    Optional<String> problem = identity.outOfDate(Instant.now());
    if (problem.isPresent()) {
      throw new IllegalStateException(problem.get());
    }
    return identity.describe();
  }

  private static String detect(Providers providers) throws InterruptedException {
    try (VoiceModel model = providers.newVoiceModel()) {
      var _ = new SpeechFinder(model).find(new short[0]);
      return providers.describeVoiceModel();
    }
  }

  private String speak(Providers providers) throws InterruptedException {
    Synthesizer voice = providers.synthesizer();
    long start = System.nanoTime();
    short[] spoken = Trials.speak(voice, SENTENCE, providers.stallTimeout());
    if (spoken.length == 0) {
      throw new StreamException(providers.describeSynthesizer() + " gave no audio");
    }
    speech = spoken;
    String length = 1000L * spoken.length / SpeechClip.RATE + " ms of audio";
    return timed(start, length, providers.describeSynthesizer());
  }

  private String listen(Providers providers) throws InterruptedException {
    Recognizer recognizer = providers.recognizer();
    long start = System.nanoTime();
    String heard = Trials.transcribe(recognizer, speech, providers.stallTimeout());
    return timed(start, "heard " + quoted(heard), providers.describeRecognizer());
  }

  private static String converse(Providers providers) throws InterruptedException {
    SpeechService service = providers.doubao().service();
    long start = System.nanoTime();
    Trials.converse(service, providers.stallTimeout());
    return timed(start, "held a session", service.name());
  }

  private static String answer(Providers providers) throws Exception {
    long start = System.nanoTime();
    String said = Trials.askModel(providers, providers.stallTimeout());
    return timed(start, "said " + quoted(said), providers.describeModel());
  }

  private static String judgeEnding(Chosen<EndOfTurnClassifier> chosen) throws Exception {
    EndOfTurnClassifier.Request request = Trials.TURN;
    long start = System.nanoTime();
    Enum<?> label = chosen.classifier().classify(request).status();
    return timed(start, judged(request.transcript(), label), chosen.description());
  }

  private static String judgeOverlap(Chosen<InterruptionClassifier> chosen) throws Exception {
    InterruptionClassifier.Request request = Trials.OVERLAP;
    long start = System.nanoTime();
    Enum<?> label = chosen.classifier().classify(request).label();
    return timed(start, judged(request.transcript(), label), chosen.description());
  }

  private static String judged(String text, Enum<?> label) {
    return "labelled " + quoted(text) + " " + label.name().toLowerCase(Locale.ROOT);
  }

  private static String timed(long startNanos, String result, String provider) {
    long millis = (System.nanoTime() - startNanos) / 1_000_000;
    return result + " in " + millis + " ms (" + provider + ")";
  }

  private static String quoted(String text) {
    String line = text.strip();
    return '"'
        + (line.length() > MAX_QUOTED_CHARS ? line.substring(0, MAX_QUOTED_CHARS) + "..." : line)
        + '"';
  }
}
