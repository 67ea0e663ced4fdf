package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnEvent.FinalTranscript;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.internal.replay.TurnRecorder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// One random conversation against the core, all of it drawn from a seed.
///
/// The caller, recogniser, classifiers and responses are modelled. In most calls their events are
/// also delayed, repeated, reordered and dropped. [Invariants] sees all that goes in and comes out.
final class SimulatedCall {
  private static final int MAX_STEPS = 5_000;

  final SplittableRandom random;
  final Agenda agenda = new Agenda();
  final Tuning tuning;
  final BuiltInPolicy policy;
  final SimulatedResponses responses = new SimulatedResponses(this);

  private final SimulatedCaller caller = new SimulatedCaller(this);
  private final List<TurnDecision> decided = new ArrayList<>();
  private final int faultPercent;
  private final Coordinator core;
  private final Invariants invariants;
  private final Consumer<TurnDecision> tally;
  private final StringBuilder log;
  private TurnRecorder recorder;
  private int steps;
  private boolean preparing;

  /// With a `log`, the timeline is written to it.
  SimulatedCall(long seed, Consumer<TurnDecision> tally, StringBuilder log) {
    this.tally = tally;
    this.log = log;
    random = new SplittableRandom(seed);
    faultPercent = pick(0, 0, 2, 5, 15);
    tuning =
        Tuning.DEFAULTS
            .with(Tunable.TRANSCRIPTS_STREAM, pick(0, 1))
            .with(Tunable.CREATES_RESPONSES, chance(92) ? 1 : 0)
            .with(Tunable.INTERRUPTS_RESPONSES, chance(92) ? 1 : 0)
            .with(Tunable.SCORES_PAUSES, pick(0, 1))
            .with(Tunable.PREPARES_RESPONSES, pick(0, 1))
            .with(Tunable.LONGEST_PAUSE, pick(0, 0, 0, 2_000, 8_000))
            .with(Tunable.RECOVERY_TIMEOUT, pick(10_000, 10_000, 10_000, 1_500));
    policy = pick(BuiltInPolicy.values());
    invariants = new Invariants(tuning, policy);
    core =
        new Coordinator(tuning, policy, this::decided, new SimulatedClassifiers(this, invariants));
    if (log != null) {
      log.append(policy).append(", ").append(faultPercent).append("% faults");
      Stream.of(Tunable.values())
          .filter(it -> tuning.get(it) != Tuning.DEFAULTS.get(it))
          .forEach(it -> log.append(", ").append(it.key()).append('=').append(tuning.get(it)));
    }
  }

  void runAndRecord(Path folder, String callId) throws InterruptedException {
    recorder = TurnRecorder.start(folder, callId, tuning, policy);
    run();
    recorder.finish();
    recorder.awaitWritten(Duration.ofSeconds(60));
  }

  void run() {
    long end = caller.plan();
    while (chance(40)) {
      agenda.at(random.nextLong(end), responses::start);
    }
    if (chance(10)) {
      agenda.at(random.nextLong(end), responses::cancel);
    }
    if (chance(8)) {
      agenda.at(random.nextLong(end), caller::withdraw);
    }
    if (chance(60)) {
      agenda.at(0, responses::start);
    }
    agenda.run(this::nextTick, () -> step(TurnEvent.TICK));
    Invariants.check(!preparing, "a prepared answer is left over");
    invariants.callIsOver(agenda.now() - end);
  }

  /// A call's thread is sometimes late for a deadline.
  private long nextTick() {
    long due = core.deadlineMillis();
    return due == TurnManager.NO_DEADLINE ? due : due + (due % 7 == 0 ? 20L * faultPercent : 0);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  boolean fault() {
    return chance(faultPercent);
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /// Sends the event after this long, unless it goes astray.
  void send(TurnEvent event, long afterMillis) {
    int copies = fault() ? pick(0, 2) : 1;
    for (int i = 0; i < copies; i++) {
      long late = i > 0 || fault() ? random.nextLong(pick(50, 1_000, 15_000)) : 0;
      agenda.after(afterMillis + late, () -> step(event));
    }
  }

  void step(TurnEvent event) {
    Invariants.check(++steps < MAX_STEPS, "the call never comes to rest");
    note("", event);
    invariants.event(event, agenda.now());
    preparing &= !(event instanceof TurnEvent.ResponseStarted);
    decided.clear();
    core.step(event, agenda.now());
    invariants.stepIsOver(core.deadlineMillis(), core.snapshot());
    if (recorder != null) {
      recorder.record(agenda.now(), event, decided);
    }
    decided.forEach(this::carryOut);
  }

  void note(String mark, Object what) {
    if (log != null) {
      log.append("\n%7d %s%s".formatted(agenda.now(), mark, what));
    }
  }

  private void decided(TurnDecision decision) {
    note("  > ", decision);
    tally.accept(decision);
    invariants.decision(decision);
    checkPreparation(decision);
    decided.add(decision);
  }

  /// One answer is prepared at a time, only if the call allows it, and none is left over.
  private void checkPreparation(TurnDecision decision) {
    if (decision instanceof TurnDecision.Prepare) {
      Invariants.check(tuning.is(Tunable.PREPARES_RESPONSES) && !preparing, "a stray preparation");
      preparing = true;
    } else if (decision instanceof TurnDecision.DropPrepared) {
      Invariants.check(preparing, "nothing was being prepared");
      preparing = false;
    } else if (decision instanceof TurnDecision.Respond) {
      preparing = false;
    }
  }

  private void carryOut(TurnDecision decision) {
    switch (decision) {
      case TurnDecision.RequestFinal(long id, _) -> {
        String text = caller.cut();
        send(
            fault() ? new TurnEvent.TranscriptFailed(id) : new FinalTranscript(id, text),
            pick(0, 0, 80, 600));
      }
      case TurnDecision.Respond _ -> agenda.after(pick(0, 0, 0, 700), responses::start);
      case TurnDecision.Yield(long id, _) -> responses.stop(id);
      case TurnDecision.Pause _ -> responses.pause();
      case TurnDecision.Resume _ -> responses.resume();
      default -> {}
    }
  }
}
