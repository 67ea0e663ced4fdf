package dev.antiphon.bench;

import dev.antiphon.media.internal.ring.Signal;
import dev.antiphon.media.internal.ring.SpscRing;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/// Hands a burst of elements to another thread, and waits for it to hand one back. An operation is
/// the whole round trip, parking and waking included.
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class RingBenchmark extends ShortRun {
  private static final int CAPACITY = 64;
  private static final Object ELEMENT = new Object();

  /// At most [#CAPACITY].
  @Param({"1", "32"})
  public int burst;

  @Param({"SpscRing", "ArrayBlockingQueue"})
  public String queue;

  private Lane there;
  private Lane back;
  private Lane own;
  private Thread consumer;

  private interface Lane {
    void put(Object element);

    Object take() throws InterruptedException;
  }

  private record RingLane(SpscRing<Object> ring, Signal arrived) implements Lane {
    RingLane() {
      this(new SpscRing<>(CAPACITY), new Signal());
    }

    @Override
    public void put(Object element) {
      if (!ring.offer(element)) {
        throw new IllegalStateException("The burst is larger than the ring");
      }
      arrived.wake();
    }

    @Override
    public Object take() throws InterruptedException {
      Object element;
      while ((element = ring.poll()) == null) {
        arrived.await();
      }
      return element;
    }
  }

  private record QueueLane(BlockingQueue<Object> queue) implements Lane {
    QueueLane() {
      this(new ArrayBlockingQueue<>(CAPACITY));
    }

    @Override
    public void put(Object element) {
      queue.add(element);
    }

    @Override
    public Object take() throws InterruptedException {
      return queue.take();
    }
  }

  @Setup
  public void start() {
    Supplier<Lane> lanes = queue.equals("SpscRing") ? RingLane::new : QueueLane::new;
    there = lanes.get();
    back = lanes.get();
    own = lanes.get();
    boolean virtual = Thread.currentThread().isVirtual();
    consumer = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(this::answerBursts);
  }

  private void answerBursts() {
    try {
      while (true) {
        for (int i = 1; i < burst; i++) {
          there.take();
        }
        back.put(there.take());
      }
    } catch (InterruptedException _) {
      // The benchmark is over.
    }
  }

  @TearDown
  public void stop() {
    consumer.interrupt();
  }

  /// As in a call. The JDK allocates whenever it schedules a virtual thread, whatever the queue.
  @Benchmark
  @Fork(value = 1, jvmArgsPrepend = "-Djmh.executor=VIRTUAL")
  public Object virtualThreads() throws InterruptedException {
    return roundTrip();
  }

  /// Here anything allocated is the queue's own doing.
  @Benchmark
  public Object platformThreads() throws InterruptedException {
    return roundTrip();
  }

  /// The queue alone: one thread puts the burst in and takes it out, and nothing parks.
  @Benchmark
  public Object sameThread() throws InterruptedException {
    for (int i = 0; i < burst; i++) {
      own.put(ELEMENT);
    }
    for (int i = 1; i < burst; i++) {
      own.take();
    }
    return own.take();
  }

  private Object roundTrip() throws InterruptedException {
    for (int i = 0; i < burst; i++) {
      there.put(ELEMENT);
    }
    return back.take();
  }
}
