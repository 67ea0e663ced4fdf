package dev.antiphon.internal.cli;

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot.Floor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/// Plays every part of a call but the turn manager's: the voice detector, a recogniser that is
/// never wrong, and a reply that lasts until it is stopped.
///
/// The clock jumps over speech, and runs in real time while the manager waits.
final class ScriptedCall implements TurnContext, AutoCloseable {
  private static final int SAMPLES_PER_MILLI = 16;
  private static final int SPEECH_MILLIS_PER_CHAR = 60;
  private static final int MILLIS_BETWEEN_TURNS = 1500;
  private static final long TIMEOUT_MILLIS = 120_000;

  private final long startNanos = System.nanoTime();
  private final Semaphore woken = new Semaphore(0);
  private final Deque<TurnEvent> events = new ArrayDeque<>();
  private final List<Line> history = new ArrayList<>();
  private final List<TurnDecision> decisions = new ArrayList<>();
  private final int gapMillis;
  private final TurnManager manager;
  private long skippedMillis;
  private long responseId;
  private boolean replying;
  private boolean transcribed;
  private boolean settled;
  private String words = "";
  private String reply = "";

  ScriptedCall(TurnManagerProvider provider) {
    gapMillis = (int) provider.speechGap().toMillis();
    manager = provider.open(this);
  }

  /// Says the words, and returns what was decided until they were committed or discarded. If they
  /// are answered, the `answer` is left playing.
  List<TurnDecision> say(String text, String answer) throws InterruptedException {
    words = text;
    reply = answer;
    transcribed = false;
    settled = false;
    decisions.clear();
    skip(MILLIS_BETWEEN_TURNS);
    send(new TurnEvent.SpeechStarted(now() * SAMPLES_PER_MILLI, 0));
    skip((long) text.length() * SPEECH_MILLIS_PER_CHAR + gapMillis);
    send(new TurnEvent.SpeechStopped((now() - gapMillis) * SAMPLES_PER_MILLI, gapMillis));
    send(new TurnEvent.Transcript(text, true));
    for (long limit = now() + TIMEOUT_MILLIS; !settled && now() < limit; ) {
      if (replying && transcribed) {
        endReply(new TurnEvent.ResponseEnded(responseId)); // The words are held until it ends.
      } else {
        long wait = Math.min(limit, manager.deadlineMillis()) - now();
        var _ = woken.tryAcquire(Math.max(1, wait), TimeUnit.MILLISECONDS);
      }
      send(TurnEvent.TICK);
    }
    return List.copyOf(decisions);
  }

  private void skip(long millis) {
    skippedMillis += millis;
    send(TurnEvent.TICK);
  }

  private long now() {
    return skippedMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
  }

  private void send(TurnEvent first) {
    events.add(first);
    for (TurnEvent event; (event = events.poll()) != null; ) {
      int from = decisions.size();
      manager.send(event, now(), decisions::add);
      decisions.subList(from, decisions.size()).forEach(this::carryOut);
    }
  }

  private void carryOut(TurnDecision decision) {
    switch (decision) {
      case TurnDecision.RequestFinal request -> {
        transcribed = true;
        events.add(new TurnEvent.FinalTranscript(request.inputId(), words));
      }
      case TurnDecision.Commit commit -> {
        history.add(new Line(Floor.USER, commit.text(), false));
        settled = true;
      }
      case TurnDecision.Discard _ -> settled = true;
      case TurnDecision.Respond _ -> {
        replying = true;
        history.add(new Line(Floor.ASSISTANT, reply, true));
        events.add(new TurnEvent.ResponseStarted(++responseId));
        events.add(new TurnEvent.PlaybackProgress(responseId, reply, ""));
      }
      case TurnDecision.Yield stop -> endReply(new TurnEvent.ResponseYielded(stop.responseId()));
      default -> {}
    }
  }

  private void endReply(TurnEvent how) {
    replying = false;
    events.add(how);
  }

  @Override
  public String callId() {
    return "demo";
  }

  @Override
  public List<Line> history() {
    return List.copyOf(history);
  }

  @Override
  public void wake() {
    woken.release();
  }

  @Override
  public void close() {
    manager.close();
  }
}
