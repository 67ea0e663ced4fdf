package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.call.core.Input;
import dev.antiphon.media.internal.ring.Signal;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jctools.queues.atomic.MpscChunkedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/// The core's inputs, on their way to the call thread from any thread. Posting never blocks.
///
/// **When full.** The call is ended. Its producers are all limited, the client's commands by
/// credits and the rest by the audio or by [#coalescing], so only a call thread that is stuck lets
/// it fill.
public final class Inbox {
  private static final int CAPACITY = 4096;
  private static final Duration HANDLING_TIMEOUT = Duration.ofSeconds(30);

  /// Runs on the call thread when its turn comes, and gives an input or null.
  private interface Entry extends Supplier<@Nullable Input> {}

  private final MpscChunkedAtomicArrayQueue<Entry> entries =
      new MpscChunkedAtomicArrayQueue<>(32, CAPACITY);
  private final Signal signal = new Signal();
  private final Runnable onOverflow;
  private volatile CountDownLatch handled = new CountDownLatch(0);
  private volatile boolean callEnded;

  Inbox(Runnable onOverflow) {
    this.onOverflow = onOverflow;
  }

  public void post(Input input) {
    add(() -> input);
  }

  /// For a source that may have news faster than the call takes it. Run what this returns whenever
  /// there is news. It holds one place in the queue at a time, and when that comes up the call
  /// thread asks `news` for all there is, or for null.
  public Runnable coalescing(Supplier<@Nullable Input> news) {
    var queued = new AtomicBoolean();
    Entry entry =
        () -> {
          queued.set(false);
          return news.get();
        };
    return () -> {
      if (queued.compareAndSet(false, true)) {
        add(entry);
      }
    };
  }

  /// Has the call thread run `action` once the core has handled every earlier input, unless the
  /// call ends first. The action cannot reach the core.
  public void afterHandled(Runnable action) {
    add(
        () -> {
          if (!callEnded) {
            action.run();
          }
          return null;
        });
  }

  /// Reader only: waits until the core has handled every earlier input, or the call has ended.
  public void awaitHandled() throws InterruptedException {
    var latch = new CountDownLatch(1);
    handled = latch;
    afterHandled(latch::countDown);
    if (!callEnded && !latch.await(HANDLING_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
      onOverflow.run();
    }
  }

  private void add(Entry entry) {
    if (!entries.offer(entry)) {
      onOverflow.run();
    }
    signal.wake();
  }

  /// Any thread: wakes the call thread and the reader, to see that the call has ended.
  void endCall() {
    callEnded = true;
    handled.countDown();
    signal.wake();
  }

  /// Call thread: the next input, or null if there is none.
  @Nullable Input poll() {
    for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
      Input input = entry.get();
      if (input != null) {
        return input;
      }
    }
    return null;
  }

  /// Call thread: returns false if nothing woke it by this [System#nanoTime].
  boolean awaitUntil(long deadlineNanos) throws InterruptedException {
    return signal.awaitUntil(deadlineNanos);
  }
}
