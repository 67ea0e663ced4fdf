package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnEvent;
import java.util.ArrayDeque;
import java.util.Deque;

/// Responses that are prepared, and then played in order, a sentence at a time.
final class SimulatedResponses {
  private static final class Response {
    long id;
    int sentencesLeft;
    String heard = "";
    String playing = "";
  }

  private final SimulatedCall call;
  private final Deque<Response> live = new ArrayDeque<>();
  private long lastId;
  private int lastSentence;
  private boolean paused;

  /// Counts the changes that void a planned step of playback.
  private int epoch;

  SimulatedResponses(SimulatedCall call) {
    this.call = call;
  }

  void start() {
    var response = new Response();
    response.id = ++lastId;
    response.sentencesLeft = call.pick(0, 1, 2, 4);
    live.add(response);
    call.send(new TurnEvent.ResponseStarted(response.id), 0);
    if (live.size() == 1) {
      playAfter(call.pick(100, 500, 3_000));
    }
  }

  private void playAfter(long millis) {
    int planned = ++epoch;
    call.agenda.after(
        millis,
        () -> {
          if (planned == epoch && !paused && !live.isEmpty()) {
            playOn(live.getFirst());
          }
        });
  }

  private void playOn(Response response) {
    if (response.sentencesLeft-- == 0) {
      call.send(new TurnEvent.ResponseEnded(live.removeFirst().id), 0);
    } else {
      response.heard = TextOps.join(response.heard, response.playing);
      response.playing = "Ferry " + ++lastSentence + " sails north" + (call.chance(15) ? "?" : ".");
      tellProgress();
    }
    playAfter(call.random.nextLong(600, 2_500));
  }

  void tellProgress() {
    for (Response it : live) {
      if (!it.playing.isEmpty()) {
        call.send(new TurnEvent.PlaybackProgress(it.id, it.heard, it.playing), 0);
      }
    }
  }

  String playing() {
    return live.isEmpty() ? "" : live.getFirst().playing;
  }

  void pause() {
    paused = true;
  }

  void resume() {
    paused = false;
    playAfter(call.random.nextLong(800));
  }

  /// A yield stops everything that is live, if the response that it names still is.
  void stop(long id) {
    if (live.stream().anyMatch(it -> it.id == id)) {
      live.removeIf(it -> it.id == id);
      cancel();
    }
    paused = false;
    playAfter(0);
    call.send(new TurnEvent.ResponseYielded(id), call.pick(0, 0, 0, 300));
  }

  void cancel() {
    live.forEach(it -> call.send(new TurnEvent.ResponseEnded(it.id), 0));
    live.clear();
  }
}
