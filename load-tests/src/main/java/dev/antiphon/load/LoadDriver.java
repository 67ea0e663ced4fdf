package dev.antiphon.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// Carries all the calls on one thread, sending each frame when it is due. One other thread sets
/// the number of calls and the window that is judged.
final class LoadDriver implements AutoCloseable {
  /// Staggers the calls: its multiples spread evenly over the cycle, and within a frame, for any
  /// number of calls.
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  /// A frame's 20 ms are divided into ticks, and each call sends at the same one of them every
  /// time.
  private static final int TICKS_PER_FRAME = (int) (AudioCycle.FRAME_NANOS / Ticks.NANOS);

  private static final Duration RAMP = Duration.ofSeconds(2);
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(250);
  private static final int MAX_REDIALS = 20;
  private static final long MIN_DIAL_PAUSE_MILLIS = 5;
  private static final long MAX_DIAL_PAUSE_MILLIS = 300;

  /// A Twilio stream can be refused after its upgrade. It is then dialled again, like any other.
  private static final String STREAM_REFUSED = "not taking more calls";

  private final Dialler dialler;
  private final Callers callers;
  private final long epoch = Ticks.nearest(System.nanoTime());
  private final WindowStats unjudged = WindowStats.unjudged();
  private final List<LoadCall> loadCalls = new ArrayList<>();

  /// Work for the driver's thread: at most one join and one hang-up for each call.
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  /// The calls of each tick.
  private final List<List<LoadCall>> wheel =
      Stream.<List<LoadCall>>generate(ArrayList::new).limit(TICKS_PER_FRAME).toList();

  private final LoadCall.Buffers buffers = new LoadCall.Buffers();
  private final Selector selector = Selector.open();
  private final Thread thread = Thread.ofPlatform().name("driver").daemon().unstarted(this::run);
  private final AtomicInteger lostCalls = new AtomicInteger();
  private volatile WindowStats stats = unjudged;
  private volatile boolean closed;

  LoadDriver(Dialler dialler, Callers callers) throws IOException {
    this.dialler = dialler;
    this.callers = callers;
    thread.start();
  }

  void judgeBy(WindowStats next) {
    requireAlive();
    stats = next;
  }

  void requireAlive() {
    if (!thread.isAlive()) {
      throw new IllegalStateException("the driver has failed");
    }
  }

  /// How many judged calls have been lost since this was last asked.
  int takeLostCalls() {
    return lostCalls.getAndSet(0);
  }

  int calls() {
    return (int) loadCalls.stream().filter(LoadCall::isOpen).count();
  }

  /// Hangs up or dials, one call after another, until there are this many.
  ///
  /// @throws IOException if the server keeps refusing one
  void setCalls(int count) throws IOException, InterruptedException {
    while (loadCalls.size() > count) {
      LoadCall last = loadCalls.removeLast();
      tasks.add(() -> last.hangUp(buffers));
    }
    long pause =
        Math.clamp(
            RAMP.toMillis() / Math.max(1, count - calls()),
            MIN_DIAL_PAUSE_MILLIS,
            MAX_DIAL_PAUSE_MILLIS);
    int lostBefore = lostCalls.get();
    for (int number = 0; number < count; number++) {
      if (number == loadCalls.size()) {
        loadCalls.add(dialPatiently(number, lostBefore));
        Thread.sleep(pause);
      } else if (!loadCalls.get(number).isOpen()) {
        loadCalls.set(number, dialPatiently(number, lostBefore));
        Thread.sleep(pause);
      }
    }
  }

  /// A server may let its load grow only so fast. One that is losing calls is not waited for, since
  /// replacing them could take many minutes.
  private LoadCall dialPatiently(int number, int lostBefore)
      throws IOException, InterruptedException {
    for (int redials = 0; ; redials++) {
      try {
        return dial(number);
      } catch (Dialler.Refused refusal) {
        if (!refusal.isUnavailable() || redials == MAX_REDIALS || lostCalls.get() > lostBefore) {
          throw refusal;
        }
        Thread.sleep(REDIAL_PAUSE);
      }
    }
  }

  /// Dials one more call, and hangs it up.
  ///
  /// @throws IOException if the server refuses it
  void requireRoom() throws IOException, InterruptedException {
    LoadCall extra = dial(0);
    tasks.add(() -> extra.hangUp(buffers));
  }

  /// Dials this many more calls, evenly over `spread`. None waits for another's answer.
  Arrivals dialTogether(int count, Duration spread) throws InterruptedException {
    long start = System.nanoTime();
    var lastDialled = new AtomicLong();
    var answers = new ArrayList<Future<LoadCall>>();
    int before = loadCalls.size();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < count; i++) {
        int number = before + i;
        Thread.sleep(spread.multipliedBy(i).dividedBy(count).minusNanos(System.nanoTime() - start));
        answers.add(
            threads.submit(
                () -> {
                  lastDialled.accumulateAndGet(System.nanoTime() - start, Math::max);
                  return dial(number);
                }));
      }
    }
    long lastAnsweredAt = System.nanoTime();
    int refused = 0;
    var failures = new ArrayList<String>();
    for (Future<LoadCall> answer : answers) {
      try {
        loadCalls.add(answer.get());
      } catch (ExecutionException e) {
        if (e.getCause() instanceof Dialler.Refused refusal && refusal.isUnavailable()) {
          refused++;
        } else {
          failures.add(String.valueOf(e.getMessage()));
        }
      }
    }
    return new Arrivals(
        loadCalls.size() - before,
        refused,
        failures,
        start,
        start + lastDialled.get(),
        lastAnsweredAt);
  }

  /// Replaces the slow consumers that the server has closed, and returns how many those were.
  int redialSlowConsumers() throws IOException, InterruptedException {
    int count = 0;
    for (int number = 0; callers.slowConsumers() && number < loadCalls.size(); number++) {
      if (readMode(number) != LoadCall.ReadMode.READS && !loadCalls.get(number).isOpen()) {
        loadCalls.set(number, dial(number));
        count++;
      }
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    closed = true;
    try {
      thread.join(Duration.ofSeconds(10));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    selector.close();
  }

  private LoadCall.ReadMode readMode(int number) {
    return switch (callers.slowConsumers() ? number % 10 : 0) {
      case 4 -> LoadCall.ReadMode.READS_AT_HALF_SPEED;
      case 9 -> LoadCall.ReadMode.NEVER_READS;
      default -> LoadCall.ReadMode.READS;
    };
  }

  private LoadCall dial(int number) throws IOException, InterruptedException {
    LoadCall.ReadMode readMode = readMode(number);
    boolean judged = readMode == LoadCall.ReadMode.READS;
    Dialler.Upgraded upgraded = dialler.dial(callers.protocol().subprotocol(), !judged);
    AudioCycle cycle = callers.cycle();
    double phase =
        callers.randomTurns()
            ? new SplittableRandom(~number).nextDouble()
            : number * GOLDEN_RATIO % 1;
    int ticks = (int) (phase * cycle.length() * TICKS_PER_FRAME);
    long frameNow = (System.nanoTime() - epoch) / AudioCycle.FRAME_NANOS;
    int lead = Math.floorMod(ticks / TICKS_PER_FRAME - frameNow, cycle.length());
    Supplier<CallScript> script =
        () ->
            callers.randomTurns() ? CallScript.random(cycle, number) : CallScript.even(cycle, lead);
    var replies = new ReplyTracker(() -> judged ? stats : unjudged, unjudged);
    var call = new LoadCall(upgraded, readMode, callers, number, script, replies);
    tasks.add(() -> join(call, ticks % TICKS_PER_FRAME));
    return call;
  }

  private void join(LoadCall call, int tick) {
    try {
      if (call.readMode == LoadCall.ReadMode.READS) {
        call.connection.channel.register(selector, SelectionKey.OP_READ, call);
      }
      wheel.get(tick).add(call);
    } catch (IOException e) {
      drop(call, e);
    }
  }

  private void run() {
    try {
      for (long tick = 0; !closed; tick++) {
        long due = epoch + tick * Ticks.NANOS;
        while (due - System.nanoTime() > 0) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        send(wheel.get((int) (tick % TICKS_PER_FRAME)), due);
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
        selector.selectNow(this::read);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      tasks.forEach(Runnable::run);
      wheel.forEach(calls -> calls.forEach(call -> call.hangUp(buffers)));
    }
  }

  private void send(List<LoadCall> calls, long due) {
    for (int i = calls.size() - 1; i >= 0; i--) {
      LoadCall call = calls.get(i);
      try {
        if (call.isOpen()) {
          call.sendNext(due, buffers);
        } else {
          calls.remove(i);
        }
      } catch (IOException e) {
        drop(call, e);
      }
    }
    if (!calls.isEmpty()) {
      stats.framesSent(calls.size(), due, System.nanoTime());
    }
  }

  private void read(SelectionKey key) {
    var call = (LoadCall) key.attachment();
    try {
      call.read(buffers);
    } catch (IOException e) {
      drop(call, e);
    }
  }

  private void drop(LoadCall call, IOException cause) {
    call.hangUp(buffers);
    if (call.readMode == LoadCall.ReadMode.READS) {
      if (!String.valueOf(cause.getMessage()).contains(STREAM_REFUSED)) {
        lostCalls.incrementAndGet();
      }
      stats.fault("a call was lost: " + cause.getMessage());
    }
  }
}
