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

/// Carries all the calls on one thread, each frame at its own moment. One other thread sets the
/// number of calls and the window that is judged.
final class Driver implements AutoCloseable {
  /// Multiples of it spread evenly over the cycle, and over a frame, however many there are.
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  private static final long MIN_SLEEP_NANOS = 200_000;
  private static final long MAX_SLEEP_NANOS = 1_000_000;
  private static final Duration RAMP = Duration.ofSeconds(2);
  private static final long MIN_DIAL_PAUSE_MILLIS = 5;
  private static final long MAX_DIAL_PAUSE_MILLIS = 300;

  private final Dialler dialler;
  private final Cycle cycle;
  private final boolean slowConsumers;
  private final long epoch = System.nanoTime();
  private final Tally unjudged = Tally.unwatched();
  private final List<Caller> callers = new ArrayList<>();

  /// At most a joining and a leaving for each call.
  private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();

  private final PriorityQueue<Caller> schedule =
      new PriorityQueue<>((a, b) -> Long.signum(a.due() - b.due()));
  private final Selector selector = Selector.open();
  private final Thread thread = Thread.ofPlatform().name("driver").daemon().unstarted(this::run);
  private final AtomicInteger lostCalls = new AtomicInteger();
  private volatile Tally tally = unjudged;
  private volatile boolean closed;

  Driver(Dialler dialler, Cycle cycle, boolean slowConsumers) throws IOException {
    this.dialler = dialler;
    this.cycle = cycle;
    this.slowConsumers = slowConsumers;
    thread.start();
  }

  void judgeBy(Tally next) {
    requireAlive();
    tally = next;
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
    return (int) callers.stream().filter(Caller::isOpen).count();
  }

  /// Hangs up or dials, one call after another, until there are this many.
  ///
  /// @throws IOException if the server refuses one
  void setCalls(int count) throws IOException, InterruptedException {
    while (callers.size() > count) {
      errands.add(callers.removeLast()::hangUp);
    }
    long pause =
        Math.clamp(
            RAMP.toMillis() / Math.max(1, count - calls()),
            MIN_DIAL_PAUSE_MILLIS,
            MAX_DIAL_PAUSE_MILLIS);
    for (int number = 0; number < count; number++) {
      if (number == callers.size()) {
        callers.add(dial(number));
        Thread.sleep(pause);
      } else if (!callers.get(number).isOpen()) {
        callers.set(number, dial(number));
        Thread.sleep(pause);
      }
    }
  }

  /// Replaces the slow consumers that the server has closed, and returns how many those were.
  int redialSlowConsumers() throws IOException, InterruptedException {
    int count = 0;
    for (int number = 0; number < callers.size(); number++) {
      if (habit(number) != Caller.Habit.READS && !callers.get(number).isOpen()) {
        callers.set(number, dial(number));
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

  private Caller.Habit habit(int number) {
    return switch (slowConsumers ? number % 10 : 0) {
      case 4 -> Caller.Habit.READS_AT_HALF_SPEED;
      case 9 -> Caller.Habit.NEVER_READS;
      default -> Caller.Habit.READS;
    };
  }

  private Caller dial(int number) throws IOException, InterruptedException {
    Caller.Habit habit = habit(number);
    boolean judged = habit == Caller.Habit.READS;
    long origin = epoch - (long) (number * GOLDEN_RATIO % 1 * cycle.duration().toNanos());
    var listener = new Listener(() -> judged ? tally : unjudged, unjudged);
    var caller = new Caller(dialler.dial(cycle.opus, !judged), habit, cycle, listener, origin);
    errands.add(() -> join(caller));
    return caller;
  }

  private void join(Caller caller) {
    try {
      if (caller.habit == Caller.Habit.READS) {
        caller.link.channel.register(selector, SelectionKey.OP_READ, caller);
      }
      schedule.add(caller);
    } catch (IOException e) {
      drop(caller, e);
    }
  }

  private void run() {
    try {
      while (!closed) {
        for (Runnable errand = errands.poll(); errand != null; errand = errands.poll()) {
          errand.run();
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
      errands.forEach(Runnable::run);
      schedule.forEach(Caller::hangUp);
    }
  }

  /// Returns when the next frame is due.
  private long sendWhatIsDue() {
    long start = System.nanoTime();
    while (!schedule.isEmpty() && schedule.element().due() - start <= 0) {
      Caller caller = schedule.remove();
      if (caller.isOpen()) {
        tally.frameSent(caller.due(), System.nanoTime());
        try {
          caller.sendNext();
          schedule.add(caller);
        } catch (IOException e) {
          drop(caller, e);
        }
      }
    }
    return schedule.isEmpty() ? start + MAX_SLEEP_NANOS : schedule.element().due();
  }

  private void read(SelectionKey key) {
    var caller = (Caller) key.attachment();
    try {
      caller.read();
    } catch (IOException e) {
      drop(caller, e);
    }
  }

  private void drop(Caller caller, IOException cause) {
    caller.hangUp();
    if (caller.habit == Caller.Habit.READS) {
      lostCalls.incrementAndGet();
      tally.fault("a call was lost: " + cause.getMessage());
    }
  }
}
