package dev.antiphon.internal.call;

import dev.antiphon.media.internal.ring.Signal;
import org.jctools.queues.atomic.MpscChunkedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/// Work for a call thread, from any thread. No method blocks a producer.
///
/// **When full.** The call is ended. Its producers are all limited, the client's commands by
/// credits and the rest by the audio, so only a call thread that is stuck lets it fill.
public final class Mailbox {
  private static final int CAPACITY = 4096;

  private final MpscChunkedAtomicArrayQueue<Runnable> tasks =
      new MpscChunkedAtomicArrayQueue<>(32, CAPACITY);
  private final Signal signal = new Signal();
  private final Runnable onOverflow;

  Mailbox(Runnable onOverflow) {
    this.onOverflow = onOverflow;
  }

  public void post(Runnable task) {
    if (!tasks.offer(task)) {
      onOverflow.run();
    }
    signal.wake();
  }

  /// Has the call thread run [Pipeline#advance]. Many wakes may come to one pass.
  public void wake() {
    signal.wake();
  }

  @Nullable Runnable poll() {
    return tasks.poll();
  }

  void awaitUntil(long deadlineNanos) throws InterruptedException {
    if (tasks.isEmpty()) {
      signal.awaitUntil(deadlineNanos);
    }
  }
}
