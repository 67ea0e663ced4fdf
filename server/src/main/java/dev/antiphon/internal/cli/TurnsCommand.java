package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Classifiers;
import dev.antiphon.internal.assembly.Classifiers.Chosen;
import dev.antiphon.internal.assembly.Turns;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnDecision;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
    name = "turns",
    description = {
      "Run a request, a correction and a backchannel through the turn coordinator.",
      "The speech is scripted; the classifiers are the configured ones."
    })
final class TurnsCommand implements Callable<Integer> {

  /// Words that have an `answer` should be admitted, on a model's result. The rest should not be.
  private record Scene(String name, String words, String answer) {
    boolean isRequest() {
      return !answer.isEmpty();
    }
  }

  private static final List<Scene> SCENES =
      List.of(
          new Scene("Request", "Book a table for two on Friday.", "There is one free at seven."),
          new Scene("Correction", "No, I meant Saturday.", "That evening there is one at eight."),
          new Scene("Backchannel", "Mm-hmm.", ""));

  private final Terminal terminal;
  private final List<String> problems = new ArrayList<>();

  /// Why a classifier failed, which the coordinator keeps out of its decisions.
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  TurnsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    Settings settings = terminal.settingsAsNeeded();
    try (var classifiers = new Classifiers(settings);
        var call = new ScriptedCall(coordinator(settings, classifiers))) {
      for (Scene scene : SCENES) {
        terminal.print("");
        terminal.print("%s: \"%s\"".formatted(scene.name(), scene.words()));
        report(scene, call.say(scene.words(), scene.answer()));
      }
    }
    terminal.print("");
    if (problems.isEmpty()) {
      terminal.print("ok: both classifiers answered, and each input was handled as it should be.");
      return ExitCode.OK;
    }
    problems.forEach(problem -> terminal.print("FAILED: " + problem));
    return ExitCode.SOFTWARE;
  }

  private TurnCoordinator coordinator(Settings settings, Classifiers classifiers) {
    Chosen<EndOfTurnClassifier> ending = classifiers.endOfTurn();
    Chosen<InterruptionClassifier> overlap = classifiers.interruption();
    TurnCoordinator coordinator =
        Turns.coordinator(settings, ending, overlap)
            .endOfTurn(request -> watch(() -> ending.classifier().classify(request)))
            .interruption(request -> watch(() -> overlap.classifier().classify(request)))
            .build();
    terminal.print("End of turn: " + ending.description());
    terminal.print("Interruption: " + overlap.description());
    if (ending.origin() == null || overlap.origin() == null) {
      terminal.print(
          "A local classifier is a set of rules; its answers count as model results here.");
    }
    return coordinator;
  }

  private <T> T watch(Callable<T> question) throws Exception {
    try {
      return question.call();
    } catch (RuntimeException e) { // A cancellation is checked, and is no failure.
      failure.set(e);
      throw e;
    }
  }

  private void report(Scene scene, List<TurnDecision> decisions) {
    boolean admitted = false;
    boolean observed = false;
    for (TurnDecision decision : decisions) {
      TurnDecision.Reason reason = decision.reason();
      String evidence = reason.evidence().isEmpty() ? "" : " (" + reason.evidence() + ")";
      terminal.print("    " + decision.action() + ": " + reason.code() + evidence);
      admitted |= decision instanceof TurnDecision.Commit;
      observed |=
          decision instanceof TurnDecision.EndOfTurnObserved
              || decision instanceof TurnDecision.InterruptionObserved;
    }
    terminal.print("  Admitted: " + (admitted ? "yes" : "no"));
    String excuse = scene.isRequest() ? "" : " (an exact phrase needs no model)";
    terminal.print("  Model result observed: " + (observed ? "yes" : "no" + excuse));

    String name = scene.name().toLowerCase(Locale.ROOT);
    Exception cause = failure.getAndSet(null);
    if (scene.isRequest() && !observed) {
      problems.add(
          "the %s was decided by fallback: %s"
              .formatted(name, cause == null ? "no answer came in time" : cause.getMessage()));
    } else if (admitted != scene.isRequest()) {
      problems.add("the " + name + " was " + (admitted ? "admitted" : "not admitted"));
    }
  }
}
