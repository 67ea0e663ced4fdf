package dev.antiphon.internal.call;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.media.Scope;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A call's life: it starts the threads, passes the client's input on, and ends everything once.
///
/// However a call ends, its socket closes, and the reader then calls [#close].
final class LiveCall implements Call, CallThread.Life {
  /// The ring, and one frame each in the hands of the reader, playback and the writer.
  static final int MAX_FRAMES = Outbox.RING_CAPACITY + 3;

  private static final System.Logger LOG = System.getLogger(LiveCall.class.getName());

  /// How many of a client's commands may be unanswered before its reader waits.
  private static final int COMMAND_CREDITS = 64;

  private static final Duration CREDIT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration THREAD_END_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration BRIEF_WAIT = Duration.ofMillis(500);
  private static final Duration AGENT_CLOSE_TIMEOUT = Duration.ofSeconds(30);
  private static final String WRITER = "-writer";

  private final String id;
  private final Ticket ticket;
  private final long startNanos = System.nanoTime();
  private final Instant admittedAt = Instant.now();
  private final Calls.Shared shared;
  private final Map<String, String> metadata;
  private final CallLedger ledger;
  private final CallMemory memory;
  private final Consumer<LiveCall> whenClosed;
  private final Semaphore credits = new Semaphore(COMMAND_CREDITS);
  private final Mailbox mailbox = new Mailbox(() -> end(Ending.OVERLOADED));

  /// The writer and playback, which hold frames and so are waited for.
  private final Scope output = new Scope(this::outputDied);

  /// Providers and agents, which may ignore interruption and so are not.
  private final Scope work = new Scope(this::threadDied);

  /// Null until the call has ended, and then the first reason.
  private final AtomicReference<@Nullable EndReason> parting = new AtomicReference<>();

  private volatile @Nullable Runnable endAtStart;
  private Instant expiresAt;
  private volatile @Nullable Running running;
  private volatile boolean hasToken;
  private boolean closed;

  private record Running(CallClient client, Outbox outbox, Pipeline pipeline, CallThread thread) {}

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
    this.shared = shared;
    this.metadata = new HashMap<>(metadata);
    ledger = new CallLedger(ticket, sinks);
    memory = HeapShare.OF_THIS_JVM.forCall(ticket.account().id(), this::evict);
    this.whenClosed = whenClosed;
    expiresAt = admittedAt.plus(shared.limits().maxCallLength());
  }

  Slot slot() {
    return ticket.slot();
  }

  @Override
  public @Nullable CallSecret secret() {
    hasToken = true;
    return ledger.handOutSecret();
  }

  @Override
  public void resume(RestoredCall history, FactSink facts, Instant originalExpiry) {
    ledger.resume(history, facts);
    expiresAt = originalExpiry;
  }

  @Override
  public void record(JournalRecord fact) {
    ledger.sink().add(fact);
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
  public CallMemory memory() {
    return memory;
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
    long expiry = Duration.between(admittedAt, expiresAt).toMillis();
    var plan =
        new CallThread.Plan(startNanos, expiry, ticket.secret() == null, ledger.owesAnswer());
    Conversation conversation =
        ledger.open(known, () -> end(Ending.TAKEN_OVER, Problem.TAKEN_OVER));
    ledger.configured(options);
    var recorder =
        new Recorder(
            ledger.sink(),
            () -> requireNonNull(running).pipeline().inputMillis(),
            pacer::playedNanos);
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
            memory,
            new RunningTools(mailbox, new Scope(this::threadDied)),
            this::end);
    Pipeline pipeline = shared.pipelines().open(context, options);
    var thread = new CallThread(this, plan, context, pipeline, pacer);
    running = new Running(client, outbox, pipeline, thread);
    Runnable early = endAtStart;
    if (early != null) {
      early.run();
    }
    output.fork(id + WRITER, outbox::run);
    output.fork(id + "-playback", playback::run);
    thread.start();
  }

  @Override
  public boolean hasEnded() {
    return parting.get() != null;
  }

  @Override
  public EndReason parting() {
    return requireNonNullElse(parting.get(), EndReason.DISCONNECTED);
  }

  @Override
  public void endRecord() {
    ledger.end(parting());
  }

  private long millis() {
    return (System.nanoTime() - startNanos) / 1_000_000;
  }

  @Override
  public void end(Ending why, @Nullable Problem problem) {
    if (running == null) {
      endAtStart = () -> end(why, problem);
    }
    Running call = running;
    if (call == null) {
      return;
    }
    boolean first = parting.compareAndSet(null, EndReason.of(why, problem));
    if (why == Ending.TAKEN_OVER) {
      call.thread().endRecordEarly();
    }
    if (!first) {
      return;
    }
    if (problem != null) {
      call.outbox().post(new CallEvent.Failed(problem));
    }
    if (why == Ending.OVERLOADED) {
      String cause = problem == null ? "it or its client fell too far behind" : "memory is short";
      LOG.log(Level.WARNING, id + ": closed, because " + cause);
      call.client().close(why);
    } else {
      call.outbox().closeAfterEvents(why);
    }
    credits.release(COMMAND_CREDITS);
    mailbox.wake();
  }

  private void end(Ending why) {
    end(why, null);
  }

  private void evict() {
    end(Ending.OVERLOADED, new Problem(Problem.Kind.LIMIT_EXCEEDED, HeapShare.REFUSAL));
  }

  @Override
  public void threadDied(Thread thread, Throwable cause) {
    try {
      String message = "The call failed. The server's log has the cause, under " + id + ".";
      Running call = running;
      LOG.log(
          Level.ERROR,
          id + ": the call failed, on thread " + thread.getName(),
          call == null ? cause : call.outbox().watcher().redacted(cause));
      end(Ending.FAILED, new Problem(Problem.Kind.INTERNAL, message));
    } catch (OutOfMemoryError _) {
      closeUnannounced();
    }
  }

  private void outputDied(Thread thread, Throwable cause) {
    threadDied(thread, cause);
    if (thread.getName().endsWith(WRITER)) {
      closeUnannounced();
    }
  }

  /// For when the writer cannot send the reason, and then close.
  private void closeUnannounced() {
    parting.compareAndSet(null, EndReason.FAILED);
    Running call = running;
    if (call != null) {
      call.client().close(Ending.FAILED);
    }
  }

  @Override
  public void hangUp(EndReason why) {
    parting.compareAndSet(null, why);
  }

  /// Any thread: ends the call without a word to its client.
  void handOver() {
    if (parting.compareAndSet(null, EndReason.SERVER_STOPPED)) {
      credits.release(COMMAND_CREDITS);
      Running call = running;
      if (call != null) {
        call.thread().stop();
      }
    }
  }

  void awaitRecorded(long deadlineNanos) throws InterruptedException {
    Running call = running;
    if (call != null) {
      ledger.awaitEnd(deadlineNanos);
      if (hasToken || ticket.secret() == null) { // Its client is about to resume elsewhere.
        call.thread().endRecordEarly();
      }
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
        ledger.configured(options);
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
    close(AGENT_CLOSE_TIMEOUT);
  }

  /// Returns the slot even if the agent has yet to finish.
  void close(Duration agentCloseTimeout) {
    if (closed) {
      return;
    }
    closed = true;
    parting.compareAndSet(null, EndReason.DISCONNECTED);
    boolean finishesLater = false;
    try {
      Running call = running;
      if (call != null && !stop(call)) {
        finishesLater = finishLater(call.thread(), agentCloseTimeout);
      }
    } finally {
      try {
        if (!finishesLater) {
          finish();
        }
      } finally {
        ticket.slot().release();
      }
    }
  }

  private boolean finishLater(CallThread thread, Duration agentCloseTimeout) {
    if (!thread.isFinishing()) {
      LOG.log(Level.WARNING, id + ": the agent or turn manager is still running after hang-up");
      return false;
    }
    new Scope()
        .fork(
            id + "-finish",
            () -> {
              try {
                thread.awaitFinish(agentCloseTimeout);
              } finally {
                finish();
              }
            });
    return true;
  }

  private void finish() {
    try {
      endRecord(); // In case the call thread is stuck, or never ran.
    } finally {
      whenClosed.accept(this);
    }
  }

  /// Returns whether the call thread has ended.
  private boolean stop(Running call) {
    call.thread().stop();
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
      // The slot does not wait long for a slow tool or `close`, only for a thread that is stuck.
      return call.thread().join(BRIEF_WAIT)
          || (!call.thread().isFinishing() && call.thread().join(THREAD_END_TIMEOUT));
    } catch (InterruptedException _) {
      interrupted = true;
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
