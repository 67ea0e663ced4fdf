package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;

/// Classifiers that answer anything, after any time, and even when told to stop.
record SimulatedClassifiers(SimulatedCall call, Invariants invariants)
    implements ClassifierQuery.Dispatcher {

  @Override
  public void ask(ClassifierQuery question) {
    call.note("  ? ", question);
    invariants.question(question);
    long token = question.token();
    double confidence = call.pick(0.5, 0.85, 0.99, 0.99, 0.99);
    ClassifierAnswer answer;
    if (call.chance(5)) {
      answer = new ClassifierAnswer.Failed(token, "simulated");
    } else if (question.kind() == ClassifierQuery.Kind.END_OF_TURN) {
      Status status = call.chance(40) ? Status.COMPLETE : call.pick(Status.values());
      answer =
          new ClassifierAnswer.EndOfTurn(token, new Result(status, confidence, 0, "simulated"));
    } else {
      Label label = call.pick(Label.values());
      answer =
          new ClassifierAnswer.Interruption(token, new Verdict(label, confidence, "simulated"));
    }
    call.send(answer, call.pick(0, 0, 0, 120, 400, 1_500));
  }

  @Override
  public void withdraw(long token) {}
}
