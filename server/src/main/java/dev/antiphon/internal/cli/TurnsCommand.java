package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.TurnManagers;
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
  private record Example(String name, String words, String answer) {
    boolean isRequest() {
      return !answer.isEmpty();
    }
  }

  private static final List<Example> EXAMPLES =
      List.of(
          new Example("Request", "Book a table for two on Friday.", "There is one free at seven."),
          new Example("Correction", "No, I meant Saturday.", "That evening there is one at eight."),
          new Example("Backchannel", "Mm-hmm.", ""));

  private final Terminal terminal;
  private final List<String> problems = new ArrayList<>();

  /// Why a classifier failed, which the coordinator keeps out of its decisions.
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  TurnsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    try (Providers providers = terminal.providersAsNeeded();
        var call = new ScriptedCall(coordinator(providers))) {
      for (Example example : EXAMPLES) {
        terminal.print("");
        terminal.print("%s: \"%s\"".formatted(example.name(), example.words()));
        report(example, call.say(example.words(), example.answer()));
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

  private TurnCoordinator coordinator(Providers providers) {
    EndOfTurnClassifier ending = providers.endOfTurn().create();
    InterruptionClassifier overlap = providers.interruption().create();
    TurnCoordinator coordinator =
        TurnManagers.coordinator(providers)
            .endOfTurn(request -> watch(() -> ending.classify(request)))
            .interruption(request -> watch(() -> overlap.classify(request)))
            .build();
    terminal.print("End of turn: " + providers.endOfTurn().describe());
    terminal.print("Interruption: " + providers.interruption().describe());
    if (providers.endOfTurn().service().isEmpty() || providers.interruption().service().isEmpty()) {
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

  private void report(Example example, List<TurnDecision> decisions) {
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
    String note = example.isRequest() ? "" : " (an exact phrase needs no model)";
    terminal.print("  Model result observed: " + (observed ? "yes" : "no" + note));

    String name = example.name().toLowerCase(Locale.ROOT);
    Exception cause = failure.getAndSet(null);
    if (example.isRequest() && !observed) {
      problems.add(
          "the %s was decided by fallback: %s"
              .formatted(name, cause == null ? "no answer came in time" : cause.getMessage()));
    } else if (admitted != example.isRequest()) {
      problems.add("the " + name + " was " + (admitted ? "admitted" : "not admitted"));
    }
  }
}
