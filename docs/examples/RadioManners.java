// A turn policy and an end-of-turn classifier, with every other setting as usual:
//
//   ./antiphon java docs/examples/RadioManners.java
//   ./antiphon call --url ws://127.0.0.1:8080/v1/realtime --say "What time is it? Over."

import dev.antiphon.Antiphon;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnPolicy;
import java.util.List;
import java.util.regex.Pattern;

/// Radio manners: a turn ends on "over", and only a stop or a correction cuts a reply short.
final class RadioManners implements TurnPolicy {
  private static final Pattern OVER = Pattern.compile("(?i)\\bover\\W*$");

  static void main() throws InterruptedException {
    try (var server =
        Antiphon.builder()
            .fromEnvironment()
            .endOfTurnClassifier(EndOfTurnClassifier.ofText(RadioManners::listenForOver))
            .turnPolicy(RadioManners::new)
            .start()) {
      IO.println("Listening on " + server.uri());
      server.awaitShutdown();
    }
  }

  static Result listenForOver(String transcript, List<TurnContext.Line> history) {
    Status status = OVER.matcher(transcript).find() ? Status.COMPLETE : Status.INCOMPLETE;
    return new Result(status, 1, 0, "radio");
  }

  @Override
  public Disposition dispose(Verdict verdict) {
    if (verdict.label() == Label.INTERRUPT) {
      return new Disposition(false, Admission.LATER); // Answered once this reply has played.
    }
    return TurnPolicy.hold().dispose(verdict);
  }
}
