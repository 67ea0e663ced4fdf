package dev.antiphon.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/// Carries all the calls on one thread, sending each frame when it is due. One other thread sets
/// the number of calls and the window that is judged.
final class LoadDriver implements AutoCloseable {
  /// Staggers the calls: its multiples spread evenly over the cycle, and within a frame, for any
  /// number of calls.
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  private static final long MIN_SLEEP_NANOS = 200_000;
  private static final long MAX_SLEEP_NANOS = 1_000_000;
  private static final Duration RAMP = Duration.ofSeconds(2);
  private static final long MIN_DIAL_PAUSE_MILLIS = 5;
  private static final long MAX_DIAL_PAUSE_MILLIS = 300;

  private final RealtimeDialler dialler;
  private final AudioCycle cycle;
  private final boolean slowConsumers;
  private final long epoch = System.nanoTime();
  private final WindowStats unjudged = WindowStats.unjudged();
  private final List<LoadCall> loadCalls = new ArrayList<>();

  /// Work for the driver's thread: at most one join and one hang-up for each call.
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  private final PriorityQueue<LoadCall> schedule =
      new PriorityQueue<>((a, b) -> Long.signum(a.due() - b.due()));
  private final Selector selector = Selector.open();
  private final Thread thread = Thread.ofPlatform().name("driver").daemon().unstarted(this::run);
  private final AtomicInteger lostCalls = new AtomicInteger();
  private volatile WindowStats stats = unjudged;
  private volatile boolean closed;

  LoadDriver(RealtimeDialler dialler, AudioCycle cycle, boolean slowConsumers) throws IOException {
    this.dialler = dialler;
    this.cycle = cycle;
    this.slowConsumers = slowConsumers;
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
  /// @throws IOException if the server refuses one
  void setCalls(int count) throws IOException, InterruptedException {
    while (loadCalls.size() > count) {
      tasks.add(loadCalls.removeLast()::hangUp);
    }
    long pause =
        Math.clamp(
            RAMP.toMillis() / Math.max(1, count - calls()),
            MIN_DIAL_PAUSE_MILLIS,
            MAX_DIAL_PAUSE_MILLIS);
    for (int number = 0; number < count; number++) {
      if (number == loadCalls.size()) {
        loadCalls.add(dial(number));
        Thread.sleep(pause);
      } else if (!loadCalls.get(number).isOpen()) {
        loadCalls.set(number, dial(number));
        Thread.sleep(pause);
      }
    }
  }

  /// Replaces the slow consumers that the server has closed, and returns how many those were.
  int redialSlowConsumers() throws IOException, InterruptedException {
    int count = 0;
    for (int number = 0; number < loadCalls.size(); number++) {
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
    return switch (slowConsumers ? number % 10 : 0) {
      case 4 -> LoadCall.ReadMode.READS_AT_HALF_SPEED;
      case 9 -> LoadCall.ReadMode.NEVER_READS;
      default -> LoadCall.ReadMode.READS;
    };
  }

  private LoadCall dial(int number) throws IOException, InterruptedException {
    LoadCall.ReadMode readMode = readMode(number);
    boolean judged = readMode == LoadCall.ReadMode.READS;
    long origin = epoch - (long) (number * GOLDEN_RATIO % 1 * cycle.duration().toNanos());
    var replies = new ReplyTracker(() -> judged ? stats : unjudged, unjudged);
    var call = new LoadCall(dialler.dial(cycle.opus, !judged), readMode, cycle, replies, origin);
    tasks.add(() -> join(call));
    return call;
  }

  private void join(LoadCall call) {
    try {
      if (call.readMode == LoadCall.ReadMode.READS) {
        call.connection.channel.register(selector, SelectionKey.OP_READ, call);
      }
      schedule.add(call);
    } catch (IOException e) {
      drop(call, e);
    }
  }

  private void run() {
    try {
      while (!closed) {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
        long next = sendWhatIsDue();
        selector.selectNow(this::read);
        // A selector's time-out is in whole milliseconds, which would send frames in bunches.
        long early = next - System.nanoTime();
        if (early > -MIN_SLEEP_NANOS) {
          LockSupport.parkNanos(Math.clamp(early, MIN_SLEEP_NANOS, MAX_SLEEP_NANOS));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      tasks.forEach(Runnable::run);
      schedule.forEach(LoadCall::hangUp);
    }
  }

  /// Returns when the next frame is due.
  private long sendWhatIsDue() {
    long start = System.nanoTime();
    while (!schedule.isEmpty() && schedule.element().due() - start <= 0) {
      LoadCall call = schedule.remove();
      if (call.isOpen()) {
        stats.frameSent(call.due(), System.nanoTime());
        try {
          call.sendNext();
          schedule.add(call);
        } catch (IOException e) {
          drop(call, e);
        }
      }
    }
    return schedule.isEmpty() ? start + MAX_SLEEP_NANOS : schedule.element().due();
  }

  private void read(SelectionKey key) {
    var call = (LoadCall) key.attachment();
    try {
      call.read();
    } catch (IOException e) {
      drop(call, e);
    }
  }

  private void drop(LoadCall call, IOException cause) {
    call.hangUp();
    if (call.readMode == LoadCall.ReadMode.READS) {
      lostCalls.incrementAndGet();
      stats.fault("a call was lost: " + cause.getMessage());
    }
  }
}
