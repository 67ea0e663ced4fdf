package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.media.internal.ring.SampleRing;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/// One call's way through the [VoiceDetector]: its ring, model state and gate.
///
/// **Threads.** The reader writes to the ring and one detector thread reads it. The gate is under
/// this object's lock, so its events reach the call thread in order, whoever causes them.
///
/// **When full.** The reader waits, with a deadline: speech is never dropped.
final class DetectorLane implements CallerGate.Listener {
  /// 256 ms.
  static final int RING_SAMPLES = 4096;

  private static final Duration ROOM_TIMEOUT = Duration.ofSeconds(10);

  /// Held speech is judged once its audio has stopped coming for this long.
  private static final long STALL_MILLIS = 2_000;

  final VoiceModel.State modelState;

  /// When the lane was last queued; the detector's queue publishes it.
  long queuedNanos;

  private final SampleRing ring = new SampleRing(RING_SAMPLES);
  private final AtomicBoolean queued = new AtomicBoolean();
  private final CallerGate gate = new CallerGate(this);
  private final Consumer<DetectorLane> enqueue;
  private final Runnable wakeDetector;
  private final CallResources call;
  private final Tape tape;

  private GateSettings settings = new GateSettings(1, 0, 0);

  /// The tape's position less the ring's; they drift apart while detection is off.
  private long offset;

  private long keptFrom = CallerGate.NONE;
  private boolean watchingForStall;
  private volatile long scoredNanos;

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

  /// Reader only.
  void write(short[] samples, int from, int count) throws InterruptedException {
    int done = 0;
    while (true) {
      done += ring.write(samples, from + done, count - done);
      enqueueIfReady();
      if (done == count || !awaitDetector()) {
        return;
      }
    }
  }

  /// Reader only: waits until every whole window has been scored.
  void catchUp() throws InterruptedException {
    while (ring.size() >= VoiceModel.WINDOW_SAMPLES) {
      if (!awaitDetector()) {
        return;
      }
    }
  }

  private boolean awaitDetector() throws InterruptedException {
    wakeDetector.run();
    boolean inTime = ring.awaitRoom(System.nanoTime() + ROOM_TIMEOUT.toNanos());
    if (!inTime) {
      call.end().accept(CallClient.Ending.OVERLOADED);
    }
    return inTime && !call.scope().isCancelled();
  }

  void wakeReader() {
    ring.wakeProducer();
  }

  /// Reader only, after [#catchUp].
  synchronized void configure(GateSettings changed) {
    settings = changed;
    offset = tape.position() - ring.written();
  }

  /// Reader only, after [#catchUp].
  synchronized void forgetSpeech() {
    gate.reset(offset + ring.written());
    updateTape();
  }

  /// Reader only, after [#catchUp].
  synchronized void judgeHeldSpeech() {
    gate.judgeHeld(offset + ring.written());
  }

  synchronized void endSpeech() {
    gate.stop(offset + ring.written());
    updateTape();
  }

  /// Any thread: how long there has been no audio to score. Audio that waits for a slow detector is
  /// no stall.
  long stalledMillis() {
    boolean waiting = ring.size() >= VoiceModel.WINDOW_SAMPLES;
    return waiting ? 0 : (System.nanoTime() - scoredNanos) / 1_000_000;
  }

  private void enqueueIfReady() {
    if (ring.size() >= VoiceModel.WINDOW_SAMPLES && queued.compareAndSet(false, true)) {
      queuedNanos = System.nanoTime();
      enqueue.accept(this);
    }
  }

  /// Detector only. Returns false if the lane was queued for a window that is already scored.
  boolean takeWindow(short[] window) {
    if (ring.size() < VoiceModel.WINDOW_SAMPLES) {
      finishPass();
      return false;
    }
    ring.peek(window);
    return true;
  }

  /// Detector only.
  void takeScore(float probability, float level) {
    scoredNanos = System.nanoTime();
    synchronized (this) {
      long end = offset + ring.read() + VoiceModel.WINDOW_SAMPLES;
      gate.step(probability, level, end, settings);
      updateTape();
    }
    ring.skip(VoiceModel.WINDOW_SAMPLES);
    finishPass();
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

  private void finishPass() {
    queued.set(false);
    enqueueIfReady();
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
