package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnEvent;
import java.util.function.BooleanSupplier;

/// A caller, with the detector and the recogniser that report them. Each request holds a word of
/// its own, `orderN`, so that it can be followed.
final class SimulatedCaller {
  private final SimulatedCall call;
  private String take = "";
  private int batchRuns;
  private boolean speaking;

  SimulatedCaller(SimulatedCall call) {
    this.call = call;
  }

  /// Plans all that is said, and returns when it is over.
  long plan() {
    int speedUp = call.chance(8) ? 200 : 1;
    long at = 0;
    for (int count = call.random.nextInt(1, 8); count > 0; count--) {
      at += 360 + call.random.nextLong(call.pick(200, 1_000, 3_000, 7_000));
      long length =
          call.chance(4)
              ? call.random.nextLong(9_000, 70_000)
              : call.random.nextLong(100, call.pick(500, 2_000));
      planSpeech(at, length, speedUp, count);
      at += length;
    }
    return at / speedUp + 1;
  }

  private void planSpeech(long from, long length, int speedUp, int number) {
    Agenda agenda = call.agenda;
    long to = from + length;
    boolean detected = !streams() || call.chance(93);
    if (detected) {
      agenda.at((from + 96) / speedUp, () -> start(from));
    }
    String order = "order" + number;
    String[] parts =
        switch (call.random.nextInt(12)) {
          case 0, 1, 2 -> new String[] {"find", order};
          case 3 -> new String[] {order, "and"};
          case 4, 5 -> new String[] {call.pick("mm-hmm", "yeah", "嗯嗯"), ""};
          case 6 -> new String[] {"yeah", "but " + order};
          case 7 -> new String[] {call.pick("stop", "stop talking"), call.pick("", "", order)};
          case 8 -> new String[] {"", "leave him"};
          case 9 -> new String[] {"<echo>", call.pick("", "", "stop")};
          default -> new String[] {"", ""};
        };
    agenda.at((from + Math.max(97, Math.min(length / 2, 900))) / speedUp, () -> say(parts[0]));
    agenda.at(to / speedUp, () -> say(parts[1]));
    if (detected) {
      agenda.at((to + 256) / speedUp, () -> stop(to));
    }
  }

  private boolean streams() {
    return call.tuning.is(Tunable.TRANSCRIPTS_STREAM);
  }

  private void start(long audioMillis) {
    speaking = true;
    call.responses.tellProgress();
    call.send(new TurnEvent.SpeechStarted(audioMillis * 16, 96), 0);
  }

  private void say(String words) {
    String said = words.equals("<echo>") ? call.responses.playing() : words;
    take = TextOps.join(take, said);
    if (streams() && !said.isEmpty()) {
      report(call.pick(0, 0, 150, 450), () -> call.chance(20));
    }
  }

  private void stop(long audioMillis) {
    speaking = false;
    call.send(new TurnEvent.SpeechStopped(audioMillis * 16, 256), 0);
    if (call.tuning.is(Tunable.SCORES_PAUSES)) {
      var score = new TurnEvent.PauseScored(audioMillis * 16, call.random.nextDouble());
      call.send(score, call.pick(10, 10, 400));
    }
    if (!streams()) {
      batchRuns++;
      report(call.pick(30, 100, 100, 700, 4_000), () -> !speaking);
    }
  }

  /// Text is dropped if its audio is cut, or another batch run begins, before it is ready.
  private void report(long afterMillis, BooleanSupplier endpoint) {
    int run = batchRuns;
    String text = take;
    call.agenda.after(
        afterMillis,
        () -> {
          if (run == batchRuns) {
            call.responses.tellProgress();
            call.send(new TurnEvent.Transcript(text, endpoint.getAsBoolean()), 0);
          }
        });
  }

  /// Ends the take, and returns its final text, which is now and then unlike any partial.
  String cut() {
    String text = call.chance(6) ? call.pick("", "stop", "okay") : take;
    take = "";
    batchRuns++;
    return text.isEmpty() || call.chance(70) ? text : text + ".";
  }

  void withdraw() {
    cut();
    call.step(new TurnEvent.InputsWithdrawn());
  }
}
