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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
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

  private final String id;
  private final Ticket ticket;
  private final long startNanos = System.nanoTime();
  private final Instant admittedAt = Instant.now();
  private final Calls.Shared shared;
  private final Map<String, String> metadata;
  private final FactSink.Factory sinks;
  private final Consumer<LiveCall> whenClosed;
  private final Semaphore credits = new Semaphore(COMMAND_CREDITS);
  private final Mailbox mailbox = new Mailbox(() -> end(Ending.OVERLOADED));

  /// The writer and playback, which hold frames and so are waited for.
  private final Scope output = new Scope();

  /// Providers and agents, which may ignore interruption and so are not.
  private final Scope work = new Scope();

  /// Null until the call has ended, and then the first reason.
  private final AtomicReference<@Nullable Parting> parting = new AtomicReference<>();

  private final CountDownLatch recorded = new CountDownLatch(1);
  private volatile FactSink sink = FactSink.NONE;
  private volatile @Nullable Runnable endAtStart;
  private volatile boolean secretIsOut;
  private Instant expiresAt;
  private @Nullable Past past;
  private volatile @Nullable Running running;
  private boolean closed;
  private boolean starting;

  private record Running(CallClient client, Outbox outbox, Pipeline pipeline, Thread thread) {}

  /// @param secret null if the call was readmitted
  record Ticket(String id, @Nullable CallSecret secret, Account account, Slot slot) {}

  LiveCall(
      Calls.Shared shared,
      Ticket ticket,
      Map<String, String> metadata,
      FactSink.Factory sinks,
      Consumer<LiveCall> whenClosed) {
    id = ticket.id();
    this.ticket = ticket;
    secretIsOut = ticket.secret() == null;
    this.shared = shared;
    this.metadata = new HashMap<>(metadata);
    this.sinks = sinks;
    this.whenClosed = whenClosed;
    expiresAt = admittedAt.plus(shared.limits().maxCallLength());
  }

  Slot slot() {
    return ticket.slot();
  }

  @Override
  public @Nullable CallSecret secret() {
    secretIsOut = true;
    return ticket.secret();
  }

  @Override
  public void resume(Past history, FactSink facts, Instant originalExpiry) {
    past = history;
    sink = facts;
    expiresAt = originalExpiry;
  }

  @Override
  public void record(Fact fact) {
    sink.add(fact);
  }

  /// A Realtime call's dialect records its session instead, which holds more.
  private void recordOptions(CallOptions options) {
    if (metadata.containsKey(CallMetadata.DIALECT)) {
      sink.add(new Fact.Configured(options));
    }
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
    Map<String, String> known = Map.copyOf(metadata);
    if (past == null) {
      sink =
          sinks.begin(
              id, ticket.account(), known, () -> end(Ending.TAKEN_OVER, Problem.TAKEN_OVER));
    }
    recordOptions(options);
    Conversation conversation = past == null ? new Conversation() : past.conversation;
    conversation.recordIn(sink);
    var recorder =
        new Recorder(
            sink, () -> requireNonNull(running).pipeline().inputMillis(), pacer::playedNanos);
    var context =
        new CallContext(
            id,
            known,
            this::millis,
            work,
            mailbox,
            outbox,
            playback,
            conversation,
            recorder,
            shared.opus(),
            shared.frames(),
            this::end);
    Pipeline pipeline = shared.pipelines().open(context, options);
    Thread thread = Thread.ofVirtual().name(id).unstarted(() -> run(pipeline, context, pacer));
    running = new Running(client, outbox, pipeline, thread);
    starting = true;
    Runnable early = endAtStart;
    if (early != null) {
      early.run();
    }
    output.fork(id + "-writer", outbox::run);
    output.fork(id + "-playback", playback::run);
    thread.start();
  }

  private void run(Pipeline pipeline, CallContext call, Pacer pacer) {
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
      if (past != null && past.unansweredId() != null) {
        pipeline.answerResumed();
      }
      loop(pipeline, call);
    } catch (Throwable e) {
      if (!hasEnded()) {
        LOG.log(Level.ERROR, id + ": the call failed", e);
        String message = "The call failed. The server's log has the cause, under " + id + ".";
        end(Ending.FAILED, new Problem(Problem.Kind.INTERNAL, message));
      }
    } finally {
      try {
        call.conversation().cutOff(pacer.stop());
        call.recorder().close();
        endRecord();
      } finally {
        work.close();
        pipeline.close();
      }
    }
  }

  private void endRecord() {
    Parting why = requireNonNull(parting.get());
    sink.end(why.how(), why.resumable() && secretIsOut);
    recorded.countDown();
  }

  private boolean hasEnded() {
    return parting.get() != null;
  }

  private void loop(Pipeline pipeline, CallContext call) throws InterruptedException {
    long expiry = Duration.between(admittedAt, expiresAt).toMillis();
    while (!hasEnded()) {
      Runnable task = mailbox.poll();
      if (task != null) {
        task.run();
      }
      long now = millis();
      if (now >= expiry) {
        String limit = past == null ? "limit of " + expiry / 1000 + " seconds" : "time limit";
        String message = "The call reached its " + limit + ".";
        end(Ending.EXPIRED, new Problem(Problem.Kind.CALL_EXPIRED, message));
        return;
      }
      long deadline = Math.min(expiry, pipeline.advance(now));
      long untilHeard = call.conversation().recordHeard();
      if (untilHeard > 0 && !call.playback().isFrozen()) {
        deadline = Math.min(deadline, millis() + 1 + Math.ceilDiv(untilHeard, 1_000_000));
      }
      mailbox.awaitUntil(startNanos + deadline * 1_000_000);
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
    if (running == null) {
      endAtStart = () -> end(why, problem);
    }
    Running call = running;
    if (call != null && problem != null && !hasEnded()) {
      call.outbox().post(new CallEvent.Failed(problem));
    }
    end(why);
  }

  private void end(Ending why) {
    Running call = running;
    if (call == null || !parting.compareAndSet(null, Parting.of(why))) {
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
  public void hangUp(Parting why) {
    parting.compareAndSet(null, why);
  }

  /// Any thread: ends the call without a word to its client.
  void handOver() {
    if (parting.compareAndSet(null, Parting.SERVER_STOPPED)) {
      credits.release(COMMAND_CREDITS);
      mailbox.wake();
      Running call = running;
      if (call != null) {
        interruptIfStarting(call.thread());
      }
    }
  }

  void awaitRecorded(long deadlineNanos) throws InterruptedException {
    if (running != null) {
      recorded.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    if (!hasEnded()) {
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
      if (command instanceof Command.Configure(CallOptions options)) {
        recordOptions(options);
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
    if (!hasEnded() && !credits.tryAcquire(CREDIT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
      end(Ending.OVERLOADED);
    }
    return !hasEnded();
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
    parting.compareAndSet(null, Parting.DISCONNECTED);
    try {
      Running call = running;
      if (call != null) {
        stop(call);
      }
    } finally {
      endRecord(); // In case the call thread is stuck, or never ran.
      whenClosed.accept(this);
      ticket.slot().release();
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
