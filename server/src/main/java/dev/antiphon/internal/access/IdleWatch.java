package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.ForwardingClient;
import dev.antiphon.internal.call.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/// Ends a call on which no audio or event passes either way, and no response is being made.
///
/// **Threads.** The reader and the writer only raise a flag. A thread of its own looks at that ten
/// times in each idle period.
final class IdleWatch implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(IdleWatch.class.getName());
  private static final int LOOKS = 10;

  private final AtomicInteger responses = new AtomicInteger();
  private volatile boolean stirred;
  private @Nullable Thread thread;

  void stir() {
    if (!stirred) {
      stirred = true;
    }
  }

  void start(Call call, Duration limit) {
    thread = Thread.ofVirtual().name(call.id() + "-idle").start(() -> run(call, limit));
  }

  private void run(Call call, Duration limit) {
    try {
      int quietLooks = 0;
      while (quietLooks < LOOKS) {
        stirred = false;
        Thread.sleep(limit.dividedBy(LOOKS));
        quietLooks = stirred || responses.get() > 0 ? 0 : quietLooks + 1;
      }
    } catch (InterruptedException _) {
      return; // The call is over.
    }
    String message = "The call reached its idle limit of " + limit.toSeconds() + " seconds.";
    LOG.log(System.Logger.Level.INFO, call.id() + ": " + message);
    call.end(CallClient.Ending.EXPIRED, new Problem(Problem.Kind.CALL_IDLE, message));
  }

  @Override
  public void close() {
    if (thread != null) {
      thread.interrupt();
    }
  }

  /// The same client, whose traffic counts as life.
  CallClient watch(CallClient client) {
    return new ForwardingClient(client) {
      @Override
      public void send(CallEvent event) throws IOException {
        if (event instanceof CallEvent.ResponseCreated) {
          responses.incrementAndGet();
        } else if (event instanceof CallEvent.ResponseDone) {
          responses.decrementAndGet();
        }
        super.send(event);
      }

      @Override
      public void flush() throws IOException {
        stir();
        super.flush();
      }
    };
  }
}
