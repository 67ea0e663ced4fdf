package dev.antiphon.providers.internal.classify;

import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/// Makes the classifiers of one application, which share its limit on requests in flight.
///
/// A classifier throws a [StreamException] that names the cause, and never the key.
///
/// **Threads.** Any number may ask. Interrupting one frees its slot and drops its connection.
///
/// **When full.** Requests wait in order, and the wait counts against their deadline.
public final class RemoteClassifiers implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(RemoteClassifiers.class.getName());

  /// An answer is a few hundred bytes, but a model may stream its reasoning first.
  private static final int MAX_BYTES = 1 << 20;

  @FunctionalInterface
  private interface Question<T> {
    T ask(ApiRequest http) throws InterruptedException;
  }

  private final int size;
  private final String sizeSetting;
  private final Semaphore slots;
  private final AtomicBoolean warned = new AtomicBoolean();
  private final Set<ApiRequest> inFlight = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /// Allows `size` requests at once. The first to wait logs that `sizeSetting` should be raised.
  public RemoteClassifiers(int size, String sizeSetting) {
    this.size = size;
    this.sizeSetting = sizeSetting;
    this.slots = new Semaphore(size, true);
  }

  public EndOfTurnClassifier endOfTurn(RemoteModel model, Duration timeout) {
    return request -> ask(model, timeout, http -> model.protocol.endOfTurn(request, model, http));
  }

  public InterruptionClassifier interruption(RemoteModel model, Duration timeout) {
    return request ->
        ask(model, timeout, http -> model.protocol.interruption(request, model, http));
  }

  /// Cancels every request, and refuses later ones.
  @Override
  public void close() {
    closed = true;
    inFlight.forEach(ApiRequest::close);
  }

  private <T> T ask(RemoteModel model, Duration timeout, Question<T> question)
      throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    if (!takeSlot(deadline)) {
      String what =
          "got no free slot within %d ms; raise %s".formatted(timeout.toMillis(), sizeSetting);
      throw model.endpoint.failure(Failure.Kind.OTHER, "no_slot", what);
    }
    var http = new ApiRequest(model.endpoint, MAX_BYTES, timeout).withDeadline(deadline);
    inFlight.add(http);
    try (http) {
      if (closed) {
        throw new InterruptedException("The classifiers are closed");
      }
      return question.ask(http);
    } finally {
      inFlight.remove(http);
      slots.release();
    }
  }

  private boolean takeSlot(long deadline) throws InterruptedException {
    if (slots.tryAcquire(0, TimeUnit.NANOSECONDS)) { // Unlike the untimed form, it keeps the order.
      return true;
    }
    if (!warned.getAndSet(true)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "All %d classifier slots are in use, so turn decisions wait. Raise %s."
              .formatted(size, sizeSetting));
    }
    return slots.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
  }
}
