package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.OwnParts;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.cli.dial.SpeechClip;
import dev.antiphon.internal.settings.ClassifierSettings;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.openai.ModelList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/// Tries, as a server starts, the remote models that its first call could find refused, and logs
/// each failure with the setting behind it. None stops the server: a service may only be down.
public final class StartupCheck {
  private static final System.Logger LOG = System.getLogger(StartupCheck.class.getName());

  /// A slower answer is logged when it comes.
  private static final Duration WAIT = Duration.ofSeconds(1);

  private static final Duration LIMIT = Duration.ofSeconds(10);

  @FunctionalInterface
  private interface Request {
    void send() throws Exception;
  }

  private record Trial(String stage, Suspects suspects, Request request) {}

  private final List<Trial> trials = new ArrayList<>();
  private final Providers providers;
  private final Settings settings;

  private StartupCheck(Providers providers) {
    this.providers = providers;
    settings = providers.settings();
  }

  /// Returns within a second. The requests go on until they end, or the result is closed.
  public static Scope run(Providers providers, OwnParts own) {
    var check = new StartupCheck(providers);
    if (check.settings.isCascade()) {
      check.addStages(own);
      check.addClassifiers(own);
    } else if (check.settings.find(Setting.DOUBAO_MODEL).isPresent()) {
      check.addPipeline();
    }
    return check.start();
  }

  private void addPipeline() {
    trials.add(
        new Trial(
            "Pipeline",
            DoubaoDiagnosis.pipeline(settings),
            () -> Trials.converse(providers.doubao().service(), LIMIT)));
  }

  private void addStages(OwnParts own) {
    if (own.recognizer() == null && settings.recognition().equals(Providers.OPENAI)) {
      addStage(
          "Recognition",
          Setting.ASR,
          () -> Trials.transcribe(providers.recognizer(), new short[SpeechClip.RATE], LIMIT));
    }
    if (own.synthesizer() == null && settings.synthesis().equals(Providers.OPENAI)) {
      addStage(
          "Synthesis", Setting.TTS, () -> Trials.speak(providers.synthesizer(), "Hello.", LIMIT));
    }
    addStage("Agent", Setting.LLM, () -> Trials.askModel(providers, LIMIT));
  }

  private void addStage(String stage, Setting.Service service, Request request) {
    Optional<String> model = settings.find(service.model());
    if (model.isPresent() && settings.find(service.baseUrl()).isPresent()) {
      Request ifInDoubt =
          () -> {
            if (isInDoubt(service, model.get())) {
              request.send();
            }
          };
      trials.add(new Trial(stage, SettingDiagnosis.of(service, settings), ifInDoubt));
    }
  }

  /// A stage's request is billed, or loads a model, so it takes a reason. A list that lacks the
  /// name is no proof, since servers have aliases.
  private boolean isInDoubt(Setting.Service service, String model) {
    if (SettingDiagnosis.isRetired(model)) {
      return true;
    }
    List<String> listed =
        ModelList.of(settings.get(service.baseUrl()), settings.find(service.apiKey()), LIMIT);
    return !listed.isEmpty() && !listed.contains(model);
  }

  private void addClassifiers(OwnParts own) {
    if (own.turnManager() != null || settings.turnManager().isPresent()) {
      return;
    }
    var chosen = new ClassifierSettings(settings);
    if (own.endOfTurn() == null) {
      addClassifier(
          "End of turn",
          chosen.endOfTurn(),
          () -> providers.classifiers().endOfTurn().classifier().classify(Trials.TURN));
    }
    if (own.interruption() == null) {
      addClassifier(
          "Interruption",
          chosen.interruption(),
          () -> providers.classifiers().interruption().classifier().classify(Trials.OVERLAP));
    }
  }

  private void addClassifier(
      String stage, Optional<ClassifierSettings.Remote> classifier, Request request) {
    classifier.ifPresent(
        remote ->
            trials.add(
                new Trial(stage, SettingDiagnosis.of(remote.origin(), remote.model()), request)));
  }

  private Scope start() {
    var scope = new Scope();
    var done = new CountDownLatch(trials.size());
    for (Trial trial : trials) {
      scope.fork(
          "startup-check",
          () -> {
            attempt(trial, scope);
            done.countDown();
          });
    }
    try {
      var _ = done.await(WAIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    return scope;
  }

  /// The words in the request are ours, so the service's own text may go in the log.
  private static void attempt(Trial trial, Scope scope) {
    try {
      trial.request().send();
    } catch (Exception e) {
      if (!scope.isCancelled()) {
        String advice = e instanceof StreamException known ? trial.suspects().advice(known) : "";
        LOG.log(
            System.Logger.Level.WARNING,
            "%s failed at start-up: %s %s"
                .formatted(trial.stage(), e.getMessage(), advice)
                .strip());
      }
    }
  }
}
