package dev.antiphon.internal.audio.in;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.media.internal.ring.ScratchPool;
import dev.antiphon.media.internal.ring.Signal;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.time.Duration;
import java.util.function.Consumer;

/// One call's way through the [VoiceDetector]: its place on the tape, its model state and its gate.
///
/// **Threads.** Steady noise goes to the gate on the thread that finds it, which is mostly the
/// reader. Any other window waits for one detector thread. The gate is under this object's lock, so
/// its events reach the call thread in order, whoever causes them.
///
/// **When full.** The reader waits, with a deadline: speech is never dropped.
final class DetectorLane implements CallerGate.Listener {
  /// How far the reader may run ahead of the detector: 256 ms. The tape keeps more past than that.
  private static final int MAX_BACKLOG_SAMPLES = 4096;

  private static final ScratchPool<short[]> WINDOWS =
      new ScratchPool<>(() -> new short[WINDOW_SAMPLES]);
  private static final Duration ROOM_TIMEOUT = Duration.ofSeconds(10);

  /// Held speech is judged once its audio has stopped coming for this long.
  private static final long STALL_MILLIS = 2_000;

  /// Longer than a full server takes between a socket's reads.
  private static final long LAG_MILLIS = 200;

  final VoiceModel.State modelState;

  /// When the lane was last queued; the detector's queue publishes it.
  long queuedNanos;

  private final Signal room = new Signal();
  private final SteadyNoise noise = new SteadyNoise();
  private final CallerGate gate = new CallerGate(this);
  private final Consumer<DetectorLane> enqueue;
  private final Runnable wakeDetector;
  private final CallResources call;
  private final Tape tape;

  private GateSettings settings = new GateSettings(1, 0, 0);

  /// Where on the tape the next window begins, and where the lane's audio ends.
  private long position;

  private long written;

  /// Whether the next window is the detector's.
  private boolean queued;

  private long keptFrom = CallerGate.NONE;
  private boolean watchingForStall;
  private long scoredNanos;

  // The latest time for which no audio was read.
  private long gapMillis;
  private long gapEndedNanos;

  DetectorLane(
      VoiceModel.State modelState,
      Consumer<DetectorLane> enqueue,
      Runnable wakeDetector,
      CallResources call,
      Tape tape) {
    this.modelState = modelState;
    this.enqueue = enqueue;
    this.wakeDetector = wakeDetector;
    this.call = call;
    this.tape = tape;
  }

  /// Reader only: so many more samples are on the tape.
  void extend(int count) throws InterruptedException {
    long backlog;
    synchronized (this) {
      long idle = idleMillis();
      if (idle >= LAG_MILLIS) {
        gapMillis = idle;
        gapEndedNanos = System.nanoTime();
      }
      written += count;
      advance();
      backlog = backlog();
    }
    while (backlog > MAX_BACKLOG_SAMPLES && awaitDetector()) {
      backlog = backlog();
    }
  }

  /// Reader only: waits until every whole window has been scored.
  void catchUp() throws InterruptedException {
    while (backlog() >= WINDOW_SAMPLES) {
      if (!awaitDetector()) {
        return;
      }
    }
  }

  private synchronized long backlog() {
    return written - position;
  }

  private boolean awaitDetector() throws InterruptedException {
    wakeDetector.run();
    boolean inTime = room.awaitUntil(System.nanoTime() + ROOM_TIMEOUT.toNanos());
    if (!inTime) {
      call.end().accept(CallClient.Ending.OVERLOADED);
    }
    return inTime && !call.scope().isCancelled();
  }

  void wakeReader() {
    room.wake();
  }

  /// Reader only, after [#catchUp].
  synchronized void configure(GateSettings changed) {
    settings = changed;
    if (written != tape.position()) { // Detection has been off.
      written = tape.position();
      position = written;
    }
  }

  /// Reader only, after [#catchUp].
  synchronized void forgetSpeech() {
    gate.reset(written);
    updateTape();
  }

  /// Reader only, after [#catchUp].
  synchronized void judgeHeldSpeech() {
    gate.judgeHeld(written);
  }

  synchronized void endSpeech() {
    gate.stop(written);
    updateTape();
  }

  /// Any thread: how long there has been no audio to score. Audio that waits for a busy server, in
  /// the socket or for the detector, is no stall.
  synchronized long stalledMillis() {
    long millis = idleMillis();
    return millis >= STALL_MILLIS && lagMillis() > 0 ? STALL_MILLIS - LAG_MILLIS : millis;
  }

  /// Any thread: how long the caller may have been speaking unheard, or 0. That is so while input
  /// waits long to be read, and for a moment while what came after such a gap is worked off.
  synchronized long lagMillis() {
    long sinceGap = (System.nanoTime() - gapEndedNanos) / 1_000_000;
    long millis = sinceGap < LAG_MILLIS ? gapMillis + sinceGap : idleMillis();
    return millis >= LAG_MILLIS && (queued || call.hasUnreadInput().getAsBoolean()) ? millis : 0;
  }

  private long idleMillis() {
    return queued ? 0 : (System.nanoTime() - scoredNanos) / 1_000_000;
  }

  /// Goes through steady noise, and queues the lane at the first window that needs the model.
  private void advance() {
    if (queued || backlog() < WINDOW_SAMPLES) {
      return;
    }
    short[] window = WINDOWS.take();
    while (!queued && backlog() >= WINDOW_SAMPLES) {
      tape.copyUnmuted(position, window);
      if (noise.skips(window)) {
        modelState.skip(window);
        step(0);
      } else {
        queued = true;
        queuedNanos = System.nanoTime();
        enqueue.accept(this);
      }
    }
    WINDOWS.giveBack(window);
  }

  /// Detector only.
  synchronized void copyWindow(short[] window) {
    tape.copyUnmuted(position, window);
  }

  /// Detector only.
  synchronized void takeScore(float probability) {
    noise.scored(probability, settings);
    step(probability);
    queued = false;
    advance();
    if (backlog() <= MAX_BACKLOG_SAMPLES / 2) {
      room.wake();
    }
  }

  private void step(float probability) {
    scoredNanos = System.nanoTime();
    position += WINDOW_SAMPLES;
    gate.step(probability, noise.level(), position, settings);
    updateTape();
  }

  private void updateTape() {
    if (gate.heldFrom() != keptFrom) {
      keptFrom = gate.heldFrom();
      tape.keepFrom(keptFrom);
    }
    tape.publish(gate.settled());
    if (!watchingForStall && gate.awaitsPause()) {
      watchingForStall = true;
      call.scope().fork("held-speech", this::watchForStall);
    }
  }

  /// A client may send no silence after its speech. The core would end that speech, but it has not
  /// been told of speech that is held.
  private void watchForStall() throws InterruptedException {
    while (true) {
      Thread.sleep(Math.max(1, STALL_MILLIS - stalledMillis()));
      synchronized (this) {
        if (gate.awaitsPause() && stalledMillis() >= STALL_MILLIS) {
          endSpeech();
        }
        if (!gate.awaitsPause()) {
          watchingForStall = false;
          return;
        }
      }
    }
  }

  /// Detector only: the model failed, and a call that cannot hear must not stay open.
  void fail() {
    call.end().accept(CallClient.Ending.FAILED);
  }

  @Override
  public void speechStarted(long sample, long knownAt) {
    long from = Math.max(0, sample - settings.prefixSamples());
    tape.hold(from);
    postBehindFence(new Input.SpeechStarted(from, sample, knownAt));
  }

  @Override
  public void speechStopped(long sample, long knownAt) {
    tape.limitHold(sample);
    postBehindFence(new Input.SpeechStopped(sample, knownAt));
  }

  @Override
  public void mute(long from, long to) {
    tape.mute(from, to);
  }

  @Override
  public void unmuteFrom(long position) {
    tape.unmuteFrom(position);
  }

  /// A turn can end at a stop or, after a long gap in audio that came at once, at the next start.
  private void postBehindFence(Input input) {
    tape.fence();
    call.inbox().post(input);
    call.inbox().afterHandled(tape::liftFence);
  }
}
