package dev.antiphon.bench;

import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.ring.Signal;
import dev.antiphon.media.internal.ring.SpscRing;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/// Hands a burst of elements to another virtual thread, and waits for it to hand one back. An
/// operation is the whole round trip, so both threads park and wake once, as they do in a call.
@Fork(value = 1, jvmArgsPrepend = "-Djmh.executor=VIRTUAL")
public class RingBenchmark extends ShortRun {
  private static final int CAPACITY = 64;
  private static final Object ELEMENT = new Object();

  /// At most [#CAPACITY].
  @Param({"1", "32"})
  public int burst;

  @Param({"SpscRing", "ArrayBlockingQueue"})
  public String queue = "";

  private Lane there = new RingLane();
  private Lane back = new RingLane();
  private final Scope scope = new Scope();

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
    if (queue.equals("ArrayBlockingQueue")) {
      there = new QueueLane();
      back = new QueueLane();
    }
    scope.fork("consumer", this::answerBursts);
  }

  private void answerBursts() throws InterruptedException {
    while (!scope.isCancelled()) {
      for (int i = 1; i < burst; i++) {
        there.take();
      }
      back.put(there.take());
    }
  }

  @TearDown
  public void stop() {
    scope.close();
  }

  @Benchmark
  public Object roundTrip() throws InterruptedException {
    for (int i = 0; i < burst; i++) {
      there.put(ELEMENT);
    }
    return back.take();
  }
}
