package dev.antiphon.internal.cli.score;

import dev.antiphon.internal.call.Samples;
import dev.antiphon.media.Scope;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;

/// Plays a [SpokenTurn] to a turn manager in virtual time, with a batch recogniser and a reply that
/// each take a fixed time. The manager's classifiers must be instant.
public final class TurnPlayer {
  /// Long enough after the last word for any of the manager's waits.
  private static final long PATIENCE_MILLIS = 60_000;

  private static final long NEVER = TurnManager.NO_DEADLINE;

  /// How long the stages take.
  ///
  /// @param replyMillis from asking the agent to the first audio
  public record Delays(long recognitionMillis, long replyMillis) {}

  /// How a turn went.
  ///
  /// @param cutIns how often a reply's audio began before the caller had finished
  /// @param waitMillis from the last word to the first audio; empty if no reply came
  public record Result(int cutIns, OptionalLong waitMillis) {}

  private record Planned(long millis, int order, Scope.Task task) {}

  private final SpokenTurn turn;
  private final Delays delays;
  private final TurnManager manager;
  private final Queue<Planned> agenda =
      new PriorityQueue<>(
          Comparator.comparingLong(Planned::millis).thenComparingInt(Planned::order));

  private int planned;
  private long now;

  /// The open input holds these stretches of speech.
  private int first;

  private int last = -1;
  private long textReadyMillis;
  private long preparedMillis = NEVER;
  private long response;
  private long audioDueMillis = NEVER;
  private boolean paused;
  private int cutIns;
  private OptionalLong waitMillis = OptionalLong.empty();

  private TurnPlayer(SpokenTurn turn, Delays delays, TurnManager manager) {
    this.turn = turn;
    this.delays = delays;
    this.manager = manager;
  }

  /// Plays it until it is answered.
  ///
  /// @param scored whether the manager is to expect the sound's vote
  public static Result play(
      SpokenTurn turn, TurnManagerProvider managers, String language, boolean scored, Delays delays)
      throws InterruptedException {
    var context =
        new TurnContext() {
          @Override
          public boolean scoresPauses() {
            return scored;
          }

          @Override
          public boolean preparesResponses() {
            return true;
          }
        };
    try (TurnManager manager = managers.open(context)) {
      var player = new TurnPlayer(turn, delays, manager);
      player.tell(0, new TurnEvent.LanguageChosen(language));
      return player.run();
    }
  }

  private Result run() throws InterruptedException {
    for (int i = 0; i < turn.speech().size(); i++) {
      int index = i;
      at(turn.speech().get(i).startKnown(), () -> start(index));
      at(turn.speech().get(i).stopKnown(), () -> stop(index));
    }
    while (waitMillis.isEmpty()) {
      long next = agenda.isEmpty() ? NEVER : agenda.element().millis();
      long audio = paused ? NEVER : audioDueMillis;
      long due = Math.min(next, Math.min(audio, manager.deadlineMillis()));
      if (due > turn.endMillis() + PATIENCE_MILLIS) {
        break;
      }
      now = Math.max(now, due);
      if (due == next) {
        agenda.remove().task().run();
      } else if (due == audio) {
        playReply();
      } else {
        send(TurnEvent.TICK);
      }
    }
    return new Result(cutIns, waitMillis);
  }

  private void at(long millis, Scope.Task task) {
    agenda.add(new Planned(millis, planned++, task));
  }

  private void tell(long millis, TurnEvent event) {
    at(millis, () -> send(event));
  }

  private void start(int index) {
    SpokenTurn.Speech speech = turn.speech().get(index);
    send(new TurnEvent.SpeechStarted(samples(speech.start()), (int) (now - speech.start())));
    last = index;
    textReadyMillis = NEVER;
  }

  private void stop(int index) throws InterruptedException {
    SpokenTurn.Speech speech = turn.speech().get(index);
    int from = first;
    textReadyMillis = now + delays.recognitionMillis();
    send(new TurnEvent.SpeechStopped(samples(speech.stop()), (int) (now - speech.stop())));
    double sound = from > index ? Double.NaN : turn.sound(from, index);
    if (!Double.isNaN(sound)) {
      send(new TurnEvent.PauseScored(samples(speech.stop()), sound));
    }
    at(
        textReadyMillis,
        () -> {
          if (first == from && from <= index && (last == index || textReadyMillis == NEVER)) {
            send(new TurnEvent.Transcript(turn.text(from, index), last == index));
          }
        });
  }

  private static long samples(long millis) {
    return millis * Samples.PER_MILLI;
  }

  private void send(TurnEvent event) {
    var decisions = new ArrayList<TurnDecision>();
    manager.send(event, now, decisions::add);
    decisions.forEach(this::carryOut);
  }

  private void carryOut(TurnDecision decision) {
    switch (decision) {
      case TurnDecision.RequestFinal(long id, _) -> {
        int from = first;
        int to = last;
        first = last + 1;
        at(
            textReadyMillis == NEVER ? now + delays.recognitionMillis() : textReadyMillis,
            () -> send(new TurnEvent.FinalTranscript(id, from > to ? "" : turn.text(from, to))));
      }
      case TurnDecision.Prepare _ -> preparedMillis = now;
      case TurnDecision.DropPrepared _ -> preparedMillis = NEVER;
      case TurnDecision.Respond _ -> {
        audioDueMillis = Math.max(now, Math.min(now, preparedMillis) + delays.replyMillis());
        preparedMillis = NEVER;
        tell(now, new TurnEvent.ResponseStarted(++response));
      }
      case TurnDecision.Yield(long id, _) -> {
        audioDueMillis = NEVER;
        paused = false;
        tell(now, new TurnEvent.ResponseYielded(id));
      }
      case TurnDecision.Pause _ -> paused = true;
      case TurnDecision.Resume _ -> paused = false;
      default -> {}
    }
  }

  /// A reply that cuts in is taken to end at once, so that the rest of the turn is judged too.
  private void playReply() {
    audioDueMillis = NEVER;
    if (last == turn.speech().size() - 1 && now >= turn.speech().getLast().stop()) {
      waitMillis = OptionalLong.of(now - turn.endMillis());
    } else {
      cutIns++;
      send(new TurnEvent.ResponseEnded(response));
    }
  }
}
