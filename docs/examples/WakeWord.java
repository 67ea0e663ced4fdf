// A turn manager, which META-INF/services in this folder registers. docs/extend/classifiers.md says
// how to compile it and choose it by name.

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.TurnSnapshot.Floor;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Heeds only what starts with "Computer". Other talk neither interrupts nor gets an answer.
public final class WakeWord implements TurnManagerProvider {
  private static final Pattern ADDRESSED = Pattern.compile("(?is)\\W*computer\\W+(\\w.*)");

  @Override
  public String name() {
    return "wake-word";
  }

  @Override
  public TurnManager open(TurnContext context) {
    return new Manager(context);
  }

  private static final class Manager implements TurnManager {
    private final TurnContext context;
    private final Set<Long> awaitingText = new HashSet<>();
    private long lastInput;
    private long openInput;
    private long response;

    Manager(TurnContext context) {
      this.context = context;
    }

    @Override
    public void send(TurnEvent event, long nowMillis, Consumer<TurnDecision> out) {
      switch (event) {
        case TurnEvent.SpeechStarted _ when openInput == 0 -> {
          openInput = ++lastInput;
          out.accept(new TurnDecision.OpenInput(openInput, Reason.of("speech")));
        }
        case TurnEvent.SpeechStopped _ when openInput != 0 -> {
          awaitingText.add(openInput);
          out.accept(new TurnDecision.RequestFinal(openInput, Reason.of("silence")));
          openInput = 0;
        }
        case TurnEvent.FinalTranscript(long input, String text) -> settle(input, text, out);
        case TurnEvent.TranscriptFailed(long input) -> settle(input, "", out);
        case TurnEvent.InputsWithdrawn _ -> {
          openInput = 0;
          awaitingText.clear();
        }
        case TurnEvent.ResponseStarted(long id) -> response = id;
        case TurnEvent.ResponseEnded(long id) when id == response -> response = 0;
        case TurnEvent.ResponseYielded(long id) when id == response -> response = 0;
        default -> {}
      }
    }

    private void settle(long input, String text, Consumer<TurnDecision> out) {
      if (!awaitingText.remove(input)) {
        return;
      }
      Matcher request = ADDRESSED.matcher(text);
      if (!request.matches()) {
        out.accept(new TurnDecision.Discard(input, Reason.of("no_wake_word")));
        return;
      }
      Reason reason = Reason.of("wake_word");
      if (response != 0 && context.interruptsResponses()) {
        out.accept(new TurnDecision.Yield(response, reason));
      }
      out.accept(new TurnDecision.Commit(input, request.group(1), 0, reason));
      if (context.createsResponses()) {
        out.accept(new TurnDecision.Respond(reason));
      }
    }

    @Override
    public TurnSnapshot snapshot() {
      Floor floor = response == 0 ? Floor.USER : Floor.ASSISTANT;
      return new TurnSnapshot(floor, openInput, 0, response, !awaitingText.isEmpty());
    }
  }
}
