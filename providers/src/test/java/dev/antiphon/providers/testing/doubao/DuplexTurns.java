package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/// How a Duplex session takes turns when no test is steering it. Only the reader calls it.
///
/// Odd and even turns differ wherever the service is known to vary: whether text or audio is done
/// first, and whether an interrupted response is closed.
final class DuplexTurns implements Ear.Listener {
  private static final int END_OF_SPEECH_MILLIS = 500;

  private record Waiting(List<String> ids, Map<String, String> results, Answer answer) {}

  private final DuplexSession session;
  private final Playout playout;
  private final Ear ear;
  private int turn;
  private volatile Waiting waiting;

  DuplexTurns(DuplexSession session, JsonNode config) {
    this.session = session;
    playout = new Playout(session);
    int window = config.at("/extension/asr/extra/end_smooth_window_ms").asInt(END_OF_SPEECH_MILLIS);
    ear = new Ear(session, window, this);
  }

  void hear(byte[] packet, boolean opus) {
    if (opus) {
      ear.opus(packet);
    } else {
      ear.pcm(packet, 1);
    }
    // The model goes on after its tools only when more audio arrives.
    Waiting calls = waiting;
    if (calls != null && calls.results().keySet().containsAll(calls.ids())) {
      waiting = null;
      List<String> results = calls.ids().stream().map(calls.results()::get).toList();
      answer(() -> calls.answer().afterCalls.apply(results));
    }
  }

  void result(String id, String text) {
    Waiting calls = waiting;
    if (calls != null) {
      calls.results().put(id, text);
    }
  }

  void commit() {
    if (!session.isManual()) {
      session.send("input_audio_buffer.committed", Json.of());
    }
    ear.end();
  }

  /// Speaks the client's text, with no text events.
  void recite(String text) {
    if (!session.isManual()) {
      int spoken = ++turn;
      playout.start(
          plan -> {
            plan.add(() -> session.audioStarted(spoken));
            addAudio(plan, session.script.speech.apply(text));
            plan.add(() -> session.audioDone(spoken));
          });
    }
  }

  /// A response that had not begun gets no acknowledgement.
  void cancel() {
    if (interrupt(() -> {})) {
      session.canceled();
    }
  }

  boolean interrupt(Runnable signal) {
    boolean begun = playout.interrupt(signal);
    waiting = null;
    return begun;
  }

  @Override
  public void began(Heard heard) {
    interrupt(() -> session.transcriptionStarted(++turn));
  }

  @Override
  public void guessed(Heard heard, String text) {
    session.hypothesis(turn, text);
  }

  @Override
  public void ended(Heard heard, String text) {
    session.hypothesis(turn, text).transcriptionCompleted(turn, text);
    if (!text.isEmpty()) {
      answer(() -> session.script.reply.apply(text));
    }
  }

  private void answer(Supplier<Answer> answer) {
    int answered = turn;
    playout.start(plan -> plan(plan, answered, answer.get()));
  }

  private void plan(Plan plan, int answered, Answer answer) {
    if (!answer.calls.isEmpty()) {
      plan.add(() -> call(answer));
      return;
    }
    boolean odd = answered % 2 == 1;
    plan.addText(answer.text, delta -> session.textDelta(answered, delta));
    plan.add(() -> session.audioStarted(answered));
    if (odd) {
      plan.add(() -> session.textDone(answered, answer.text));
      plan.endLateWith(session::responseDone);
    }
    addAudio(plan, answer);
    plan.add(() -> session.audioDone(answered));
    if (!odd) {
      plan.add(() -> session.textDone(answered, answer.text));
    }
    plan.add(session::responseDone);
  }

  private void addAudio(Plan plan, Answer answer) {
    if (DuplexRules.hasVoice(session.config())) {
      plan.addAudio(answer);
    }
  }

  private void call(Answer answer) {
    List<String> offered =
        session
            .config()
            .at("/session/tools")
            .valueStream()
            .map(tool -> tool.path("name").asText())
            .toList();
    for (Answer.Call call : answer.calls) {
      DuplexRules.require(
          offered.contains(call.name()), "the script calls an undeclared tool, " + call.name());
    }
    List<String> ids = answer.calls.stream().map(_ -> session.nextCallId()).toList();
    waiting = new Waiting(ids, new HashMap<>(), answer);
    session.functionCalls(ids, answer.calls);
  }
}
