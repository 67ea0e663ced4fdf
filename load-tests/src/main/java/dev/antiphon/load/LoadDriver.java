package dev.antiphon.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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

  /// A full server takes a tenth of a second or more to answer each.
  private static final int DIALS_AT_ONCE = 16;

  private static final long MIN_DIAL_PAUSE_MILLIS = 5;
  private static final long MAX_DIAL_PAUSE_MILLIS = 300;

  private final Dialler dialler;
  private final Callers callers;
  private final long epoch = Ticks.nearest(System.nanoTime());
  private final WindowStats unjudged = WindowStats.unjudged();
  private final NavigableMap<Integer, LoadCall> loadCalls = new TreeMap<>();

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
    return (int) loadCalls.values().stream().filter(LoadCall::isOpen).count();
  }

  /// Hangs up or dials until there are this many. A server may let its load grow only so fast. One
  /// that is losing calls is not waited for, since replacing them could take many minutes.
  ///
  /// @throws IOException if the server keeps refusing them
  void setCalls(int count) throws IOException, InterruptedException {
    Collection<LoadCall> excess = loadCalls.tailMap(count).values();
    excess.forEach(call -> tasks.add(() -> call.hangUp(buffers)));
    excess.clear();
    int most = calls();
    Duration pause =
        Duration.ofMillis(
            Math.clamp(
                RAMP.toMillis() / Math.max(1, count - most),
                MIN_DIAL_PAUSE_MILLIS,
                MAX_DIAL_PAUSE_MILLIS));
    int lostBefore = lostCalls.get();
    int redials = 0;
    for (List<Integer> next = missing(count); !next.isEmpty(); next = missing(count)) {
      List<IOException> failures = dial(next, pause).failures();
      // A stream's refusal may follow its upgrade, so the last calls are given time for that.
      Thread.sleep(failures.isEmpty() && calls() < count ? pause : REDIAL_PAUSE);
      redials = calls() > most ? 0 : redials + 1;
      most = Math.max(most, calls());
      for (IOException failure : failures) {
        if (!isUnavailable(failure) || redials > MAX_REDIALS || lostCalls.get() > lostBefore) {
          throw failure;
        }
      }
      if (redials > MAX_REDIALS) {
        throw new IOException("the server closes calls as fast as they are dialled");
      }
    }
  }

  private List<Integer> missing(int count) {
    return IntStream.range(0, count).filter(n -> !isOpen(n)).limit(DIALS_AT_ONCE).boxed().toList();
  }

  private boolean isOpen(int number) {
    LoadCall call = loadCalls.get(number);
    return call != null && call.isOpen();
  }

  private static boolean isUnavailable(IOException failure) {
    return failure instanceof Dialler.Refused refusal && refusal.isUnavailable();
  }

  /// Dials one more call, and hangs it up.
  ///
  /// @throws IOException if the server refuses it
  void requireRoom() throws IOException, InterruptedException {
    LoadCall extra = dial(0);
    tasks.add(() -> extra.hangUp(buffers));
  }

  /// Dials this many calls on a server that has none, evenly over `spread`.
  Arrivals dialTogether(int count, Duration spread) throws InterruptedException {
    long start = System.nanoTime();
    Dialled dialled = dial(IntStream.range(0, count).boxed().toList(), spread.dividedBy(count));
    List<String> faults =
        dialled.failures().stream()
            .filter(failure -> !isUnavailable(failure))
            .map(Throwable::toString)
            .toList();
    int failed = dialled.failures().size();
    return new Arrivals(
        count - failed, failed - faults.size(), faults, start, dialled.lastAt(), System.nanoTime());
  }

  /// @param lastAt when the last call was dialled
  private record Dialled(List<IOException> failures, long lastAt) {}

  /// Dials one of these after each pause. None waits for another's answer.
  private Dialled dial(List<Integer> numbers, Duration pause) throws InterruptedException {
    long start = System.nanoTime();
    var lastAfter = new AtomicLong();
    var answers = new LinkedHashMap<Integer, Future<LoadCall>>();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int number : numbers) {
        Thread.sleep(pause.multipliedBy(answers.size()).minusNanos(System.nanoTime() - start));
        answers.put(
            number,
            threads.submit(
                () -> {
                  lastAfter.accumulateAndGet(System.nanoTime() - start, Math::max);
                  return dial(number);
                }));
      }
    }
    var failures = new ArrayList<IOException>();
    for (var answer : answers.entrySet()) {
      try {
        loadCalls.put(answer.getKey(), answer.getValue().get());
      } catch (ExecutionException e) {
        failures.add(e.getCause() instanceof IOException cause ? cause : new IOException(e));
      }
    }
    return new Dialled(failures, start + lastAfter.get());
  }

  /// Replaces the slow consumers that the server has closed, and returns how many those were.
  int redialSlowConsumers() throws IOException, InterruptedException {
    int count = 0;
    for (int number = 0; callers.slowConsumers() && number < loadCalls.size(); number++) {
      if (readMode(number) != LoadCall.ReadMode.READS && !isOpen(number)) {
        loadCalls.put(number, dial(number));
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
    if (call.readMode == LoadCall.ReadMode.READS) {
      if (cause instanceof LoadCall.RefusedAfterUpgrade) {
        stats.fault("a call was refused: " + cause.getMessage());
      } else {
        lostCalls.incrementAndGet();
        stats.fault("a call was lost: " + cause.getMessage());
      }
    }
    call.hangUp(buffers);
  }
}
