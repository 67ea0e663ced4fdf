package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.call.CallObserver;
import dev.antiphon.internal.call.Observation;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/// Passes one call's observations to all who watch it. Any thread may use it.
final class Observers implements CallObserver {
  private final List<CallObserver> all = new CopyOnWriteArrayList<>();
  private final CountDownLatch recordsEnded = new CountDownLatch(1);

  void add(CallObserver observer) {
    all.add(observer);
  }

  @Override
  public void observe(Observation observation) {
    for (CallObserver observer : all) {
      observer.observe(observation);
    }
    if (observation instanceof Observation.RecordsEnded) {
      recordsEnded.countDown();
    }
  }

  void awaitRecordsEnded(long deadlineNanos) throws InterruptedException {
    var _ = recordsEnded.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }
}
