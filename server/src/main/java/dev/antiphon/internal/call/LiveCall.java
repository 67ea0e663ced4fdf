package dev.antiphon.internal.call;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.media.Scope;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// A call's life: it starts the threads, runs the call thread's loop, and ends everything once.
///
/// However a call ends, its socket closes, and the reader then calls [#close].
final class LiveCall implements Call {
  /// The ring, and one frame each in the hands of the reader, playback and the writer.
  static final int MAX_FRAMES = Outbox.RING_CAPACITY + 3;

  private static final System.Logger LOG = System.getLogger(LiveCall.class.getName());

  /// How many of a client's commands may be unanswered before its reader waits.
  private static final int COMMAND_CREDITS = 64;

  private static final Duration CREDIT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration START_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration THREAD_END_TIMEOUT = Duration.ofSeconds(5);

  private final String id = Ids.next("call");
  private final long startNanos = System.nanoTime();
  private final Instant expiresAt;
  private final Calls.Shared shared;
  private final Map<String, String> metadata;
  private final Runnable releaseSlot;
  private final Semaphore credits = new Semaphore(COMMAND_CREDITS);
  private final Mailbox mailbox = new Mailbox(() -> end(Ending.OVERLOADED));

  /// The writer and playback, which hold frames and so are waited for.
  private final Scope output = new Scope();

  /// Providers and agents, which may ignore interruption and so are not.
  private final Scope work = new Scope();

  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile @Nullable Running running;
  private boolean closed;
  private boolean starting;

  private record Running(CallClient client, Outbox outbox, Pipeline pipeline, Thread thread) {}

  LiveCall(Calls.Shared shared, Map<String, String> metadata, Runnable releaseSlot) {
    this.shared = shared;
    this.metadata = new HashMap<>(metadata);
    this.releaseSlot = releaseSlot;
    expiresAt = Instant.now().plus(shared.limits().maxCallLength());
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public Instant expiresAt() {
    return expiresAt;
  }

  @Override
  public void addMetadata(Map<String, String> more) {
    metadata.putAll(more);
  }

  @Override
  public void start(CallOptions options, CallClient client) {
    var pacer = new Pacer(client.lead(shared.limits().outputLead()));
    var outbox = new Outbox(client, pacer, shared.ticker(), mailbox, this::end);
    var playback = new Playback(outbox, pacer, shared.opus(), shared.frames());
    var context =
        new CallContext(
            id,
            Map.copyOf(metadata),
            this::millis,
            work,
            mailbox,
            outbox,
            playback,
            new Conversation(),
            shared.opus(),
            shared.frames(),
            this::end);
    Pipeline pipeline = shared.pipelines().open(context, options);
    Thread thread = Thread.ofVirtual().name(id).unstarted(() -> run(pipeline, outbox));
    running = new Running(client, outbox, pipeline, thread);
    starting = true;
    output.fork(id + "-writer", outbox::run);
    output.fork(id + "-playback", playback::run);
    thread.start();
  }

  private void run(Pipeline pipeline, Outbox outbox) {
    try {
      try (Scope watchdog = work.child()) {
        Thread callThread = Thread.currentThread();
        watchdog.fork(
            id + "-start-deadline",
            () -> {
              Thread.sleep(START_TIMEOUT);
              interruptIfStarting(callThread);
            });
        pipeline.start();
      } finally {
        finishStarting();
      }
      loop(pipeline, outbox);
    } catch (Throwable e) {
      if (!ended.get()) {
        LOG.log(Level.ERROR, id + ": the call failed", e);
        String message = "The call failed. The server's log has the cause, under " + id + ".";
        outbox.post(new CallEvent.Failed(new Problem(Problem.Kind.INTERNAL, message)));
        end(Ending.FAILED);
      }
    } finally {
      work.close();
      pipeline.close();
    }
  }

  private void loop(Pipeline pipeline, Outbox outbox) throws InterruptedException {
    long expiry = shared.limits().maxCallLength().toMillis();
    while (!ended.get()) {
      Runnable task = mailbox.poll();
      if (task != null) {
        task.run();
      }
      long now = millis();
      if (now >= expiry) {
        String message = "The call reached its limit of " + expiry / 1000 + " seconds.";
        outbox.post(new CallEvent.Failed(new Problem(Problem.Kind.CALL_EXPIRED, message)));
        end(Ending.EXPIRED);
        return;
      }
      mailbox.awaitUntil(startNanos + Math.min(expiry, pipeline.advance(now)) * 1_000_000);
    }
  }

  private long millis() {
    return (System.nanoTime() - startNanos) / 1_000_000;
  }

  /// Hang-up interrupts an agent's factory, but must not interrupt its `close`.
  private synchronized void finishStarting() {
    starting = false;
    Thread.interrupted();
  }

  private synchronized void interruptIfStarting(Thread callThread) {
    if (starting) {
      callThread.interrupt();
    }
  }

  @Override
  public void end(Ending why, @Nullable Problem problem) {
    Running call = running;
    if (call != null && problem != null && !ended.get()) {
      call.outbox().post(new CallEvent.Failed(problem));
    }
    end(why);
  }

  private void end(Ending why) {
    Running call = running;
    if (call == null || !ended.compareAndSet(false, true)) {
      return;
    }
    if (why == Ending.OVERLOADED) {
      LOG.log(Level.WARNING, id + ": closed, because it or its client fell too far behind");
      call.client().close(why);
    } else {
      call.outbox().closeAfterEvents(why);
    }
    credits.release(COMMAND_CREDITS);
    mailbox.wake();
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    if (!ended.get()) {
      requireNonNull(running).pipeline().hear(audio, offset, length);
    }
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    if (takeCredit()) {
      Runnable task;
      try {
        task = requireNonNull(running).pipeline().prepare(command, requestId);
      } catch (RuntimeException e) {
        credits.release();
        throw e;
      }
      post(task);
    }
  }

  @Override
  public void inOrder(Message message) throws InterruptedException {
    if (takeCredit()) {
      post(() -> requireNonNull(running).outbox().post(message));
    }
  }

  private boolean takeCredit() throws InterruptedException {
    if (!ended.get() && !credits.tryAcquire(CREDIT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
      end(Ending.OVERLOADED);
    }
    return !ended.get();
  }

  /// The writer returns the credit, so a client that reads no answers cannot pile them up.
  private void post(Runnable task) {
    Outbox outbox = requireNonNull(running).outbox();
    mailbox.post(
        () -> {
          task.run();
          outbox.post(credits::release);
        });
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    ended.set(true);
    try {
      Running call = running;
      if (call != null) {
        stop(call);
      }
    } finally {
      releaseSlot.run();
    }
  }

  private void stop(Running call) {
    mailbox.wake();
    interruptIfStarting(call.thread());
    work.close();
    output.close();
    call.pipeline().closeInput();
    boolean interrupted = Thread.interrupted();
    try {
      if (output.awaitEnd(THREAD_END_TIMEOUT)) {
        call.outbox().releaseFrames();
      } else {
        LOG.log(Level.ERROR, id + ": the writer or playback did not end");
      }
      if (!call.thread().join(THREAD_END_TIMEOUT)) {
        LOG.log(Level.WARNING, id + ": the agent or turn manager is still running after hang-up");
      }
    } catch (InterruptedException _) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
