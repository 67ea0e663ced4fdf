package dev.antiphon.internal.call.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.audio.out.Outbox;
import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.AudioTap;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.CallObserver;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.CallSecret;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.EndReason;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.RestoredCall;
import dev.antiphon.internal.call.core.CallSetup;
import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.pacing.Ticker;
import dev.antiphon.media.internal.ring.FramePool;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A call's life: it starts the threads, passes the client's input on, and ends everything once.
///
/// However a call ends, its socket closes, and the reader then calls [#close].
public final class LiveCall implements Call {
  /// The ring, and one frame each in the hands of the reader, playback and the writer.
  public static final int MAX_FRAMES = Outbox.RING_CAPACITY + 3;

  private static final System.Logger LOG = System.getLogger(LiveCall.class.getName());

  /// How many of a client's commands may be unanswered before its reader waits.
  private static final int COMMAND_CREDITS = 64;

  private static final Duration CREDIT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration THREAD_END_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration BRIEF_WAIT = Duration.ofMillis(500);
  private static final Duration AGENT_CLOSE_TIMEOUT = Duration.ofSeconds(30);
  private static final int FREE_HISTORY_BYTES = 32 * 1024;
  private static final String WRITER = "-writer";

  /// What all of a server's calls share.
  ///
  /// @param observers each is told of a call from its start
  /// @param journals as `observers`, but for new calls only: a resumed one brings its own
  public record Shared(
      CallLimits limits,
      OpusCodec opus,
      Pipeline.Factory pipelines,
      FramePool frames,
      Ticker ticker,
      AudioTap.Factory taps,
      List<CallObserver.Factory> observers,
      List<CallObserver.Factory> journals) {}

  /// What admission has given a call.
  ///
  /// @param secret null if the call was readmitted
  /// @param releaseSlot run once, when the client has gone
  public record Ticket(
      String id, @Nullable CallSecret secret, Account account, Runnable releaseSlot) {}

  private record Running(CallClient client, Outbox outbox, Pipeline pipeline, CallThread thread) {}

  private final String id;
  private final Ticket ticket;
  private final long startNanos = System.nanoTime();
  private final Instant admittedAt = Instant.now();
  private final Shared shared;
  private final Map<String, String> metadata;
  private final Observers observers = new Observers();
  private final CountDownLatch recordsEnded = new CountDownLatch(1);
  private final InputLimits limits = new InputLimits(this::millis);
  private final CallMemory memory;
  private final Consumer<LiveCall> whenFinished;
  private final List<Runnable> closers = new ArrayList<>();
  private final Semaphore credits = new Semaphore(COMMAND_CREDITS);
  private final Inbox inbox = new Inbox(() -> end(Ending.OVERLOADED));

  /// The writer and playback, which hold frames and so are waited for.
  private final Scope output = new Scope(this::outputDied);

  /// Providers and agents, which may ignore interruption and so are not.
  private final Scope work = new Scope(this::threadDied);

  /// Null until the call has ended, and then the first reason.
  private final AtomicReference<@Nullable EndReason> endReason = new AtomicReference<>();

  private volatile @Nullable Runnable endAtStart;
  private volatile @Nullable Running running;

  /// Whether a client has its secret, and so could resume it.
  private volatile boolean resumable;

  private @Nullable RestoredCall restored;
  private AudioTap tap = AudioTap.NONE;
  private Instant expiresAt;
  private long startedMillis;
  private boolean closed;

  /// `whenFinished` is run once the call is closed, and its agent's tools and `close` are over.
  public LiveCall(
      Shared shared, Ticket ticket, Map<String, String> metadata, Consumer<LiveCall> whenFinished) {
    id = ticket.id();
    this.ticket = ticket;
    this.shared = shared;
    this.metadata = new HashMap<>(metadata);
    this.whenFinished = whenFinished;
    memory = HeapShare.OF_THIS_JVM.forCall(ticket.account().id(), this::evict);
    resumable = ticket.secret() == null;
    expiresAt = admittedAt.plus(shared.limits().maxCallLength());
    open(shared.observers());
  }

  private void open(List<CallObserver.Factory> factories) {
    Runnable whenTakenOver = () -> end(Ending.TAKEN_OVER, Problem.TAKEN_OVER);
    for (CallObserver.Factory factory : factories) {
      observers.add(factory.open(id, ticket.account(), Map.copyOf(metadata), whenTakenOver));
    }
  }

  /// Any thread.
  void observe(Observation observation) {
    observers.observe(observation);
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
  public @Nullable CallSecret secret() {
    resumable = true;
    return ticket.secret();
  }

  /// A history counts again when it comes back. Without room, the call stays resumable.
  @Override
  public void resume(RestoredCall history, CallObserver journal, Instant originalExpiry) {
    restored = history;
    observers.add(journal);
    expiresAt = originalExpiry;
    HeapShare.Reservation reservation = memory.open(FREE_HISTORY_BYTES);
    onClose(reservation::close);
    if (!reservation.resize(Character.BYTES * history.chars())) {
      evict();
    }
  }

  @Override
  public void record(JournalRecord record) {
    observe(record);
  }

  @Override
  public void onClose(Runnable closer) {
    closers.add(closer);
  }

  @Override
  public void start(CallOptions options, CallClient client) {
    startedMillis = millis();
    Instant startedAt = Instant.now();
    if (restored == null) {
      open(shared.journals());
    }
    tap = shared.taps().open(id, startedAt, ticket.secret() == null, client.pausesAtOnce());
    if (!tap.equals(AudioTap.NONE)) {
      observers.addFirst(tap); // It must know of the call's end before the journal allows erasure.
    }
    observe(new Observation.Started(ticket.secret() == null, shared.pipelines().providers()));
    if (restored != null && restored.recordingPaused()) {
      observe(new JournalRecord.RecordingPaused(true));
    }
    limits.configure(options);
    recordOptions(options);
    Duration lead = client.lead(shared.limits().outputLead());
    var outbox = new Outbox(client, lead, shared.ticker(), observers, tap, this::end);
    var playback = new Playback(outbox, shared.opus(), shared.frames());
    var resources =
        new CallResources(
            id,
            Map.copyOf(metadata),
            work,
            inbox,
            playback,
            observers,
            shared.opus(),
            shared.frames(),
            memory,
            client::hasUnreadInput,
            this::end);
    Pipeline pipeline = shared.pipelines().open(resources, options);
    var thread =
        new CallThread(this, setup(options, client, pipeline), resources, pipeline, outbox);
    restored = null;
    running = new Running(client, outbox, pipeline, thread);
    Runnable early = endAtStart;
    if (early != null) {
      early.run();
    }
    output.fork(id + WRITER, outbox::run);
    output.fork(id + "-playback", playback::run);
    thread.start();
  }

  private CallSetup setup(CallOptions options, CallClient client, Pipeline pipeline) {
    return new CallSetup(
        id,
        ThreadLocalRandom.current().nextLong(),
        options,
        restored,
        Duration.between(admittedAt, expiresAt).toMillis(),
        shared.limits().maxIdle().toMillis(),
        shared.pipelines().stallTimeout().toMillis(),
        client.pausesAtOnce(),
        pipeline.kind());
  }

  /// A Realtime call's dialect records its session instead, which holds more.
  private void recordOptions(CallOptions options) {
    if (metadata.containsKey(CallMetadata.DIALECT)) {
      record(new JournalRecord.Configured(options));
    }
  }

  /// The call's own clock.
  long millis() {
    return (System.nanoTime() - startNanos) / 1_000_000;
  }

  long nanoTimeAt(long callMillis) {
    return startNanos + callMillis * 1_000_000;
  }

  long soundMillis() {
    return limits.soundMillis();
  }

  /// Any thread: how many frames and cues wait to be sent.
  public int queuedFrames() {
    Running call = running;
    return call == null ? 0 : call.outbox().queued();
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    try {
      if (!hasEnded()) {
        limits.hear(requireNonNull(running).pipeline(), tap, audio, offset, length);
      }
    } catch (StreamException e) {
      observe(new Observation.InputDropped());
      throw e;
    }
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    limits.count(command);
    tap.received(command);
    if (takeCredit()) {
      try {
        requireNonNull(running).pipeline().submit(command, requestId);
      } finally {
        sendWhenHandled(credits::release);
      }
      if (command instanceof Command.Configure(CallOptions options)) {
        recordOptions(options);
      }
    }
  }

  @Override
  public void control(Command command, String requestId) throws InterruptedException {
    if (!hasEnded()) {
      requireNonNull(running).pipeline().submit(command, requestId);
      if (command instanceof Command.Configure(CallOptions options)) {
        limits.configure(options);
        recordOptions(options);
      }
    }
  }

  @Override
  public void whenHandled(Runnable action) {
    if (!hasEnded()) {
      inbox.afterHandled(action);
    }
  }

  @Override
  public boolean speaksUnasked() {
    return requireNonNull(running).pipeline().kind() instanceof CallSetup.Stages;
  }

  @Override
  public void watch(CallObserver observer) {
    observers.add(observer);
  }

  /// Counts against the rate of events, since a dialect answers an invalid event with it.
  @Override
  public void inOrder(Message message) throws InterruptedException {
    limits.countEvent();
    if (takeCredit()) {
      sendWhenHandled(message);
      sendWhenHandled(credits::release);
    }
  }

  /// The writer returns the credit, so a client that reads no answers cannot pile them up.
  private boolean takeCredit() throws InterruptedException {
    if (!hasEnded() && !credits.tryAcquire(CREDIT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
      end(Ending.OVERLOADED);
    }
    return !hasEnded();
  }

  private void sendWhenHandled(Message message) {
    Outbox outbox = requireNonNull(running).outbox();
    inbox.afterHandled(() -> outbox.post(message));
  }

  public boolean hasEnded() {
    return endReason.get() != null;
  }

  EndReason endReason() {
    return requireNonNullElse(endReason.get(), EndReason.DISCONNECTED);
  }

  /// Returns whether this is the first reason, which is the one that counts.
  private boolean markEnded(EndReason reason) {
    boolean first = endReason.compareAndSet(null, reason);
    credits.release(COMMAND_CREDITS);
    inbox.endCall();
    return first;
  }

  @Override
  public void hangUp(EndReason reason) {
    markEnded(reason);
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
    boolean first = !hasEnded() && markEnded(EndReason.of(why, problem));
    if (why == Ending.TAKEN_OVER) {
      call.thread().endRecordsEarly();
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
      String what = "the call failed, on thread " + thread.getName();
      observe(new Observation.Threw(what, cause, true));
      String message = "The call failed. The server's log has the cause, under " + id + ".";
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
    markEnded(EndReason.FAILED);
    Running call = running;
    if (call != null) {
      call.client().close(Ending.FAILED);
    }
  }

  /// Any thread: ends the call without telling its client, which can then resume it elsewhere.
  public void handOver() {
    Running call = markEnded(EndReason.SERVER_STOPPED) ? running : null;
    if (call != null) {
      call.thread().interruptIfStarting();
    }
  }

  /// After [#handOver]: waits until the call's last record has been made.
  public void awaitRecorded(long deadlineNanos) throws InterruptedException {
    Running call = running;
    if (call != null) {
      var _ = recordsEnded.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (resumable) { // Its client is about to resume elsewhere.
        call.thread().endRecordsEarly();
      }
    }
  }

  void endRecords() {
    EndReason reason = endReason();
    observe(new Observation.RecordsEnded(reason, resumable && reason.isResumable()));
    recordsEnded.countDown();
  }

  @Override
  public void close() {
    close(AGENT_CLOSE_TIMEOUT);
  }

  /// Returns the slot even if the agent has yet to finish.
  public void close(Duration agentCloseTimeout) {
    if (closed) {
      return;
    }
    closed = true;
    markEnded(EndReason.DISCONNECTED);
    boolean finishesLater = false;
    try {
      closers.forEach(Runnable::run);
      Running call = running;
      if (call != null) {
        observe(new Observation.Closed(endReason(), millis() - startedMillis));
        finishesLater = !stop(call) && finishLater(call.thread(), agentCloseTimeout);
      }
    } finally {
      try {
        if (!finishesLater) {
          finish();
        }
      } finally {
        ticket.releaseSlot().run();
      }
    }
  }

  /// Returns whether the call thread has ended.
  private boolean stop(Running call) {
    call.thread().interruptIfStarting();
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
      endRecords(); // In case the call thread is stuck, or never ran.
    } finally {
      whenFinished.accept(this);
    }
  }
}
