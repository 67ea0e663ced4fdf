package dev.antiphon.internal.recording;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.antiphon.internal.call.AudioTap;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.pacing.ProcessorLoad;
import dev.antiphon.media.internal.ring.FramePool;
import dev.antiphon.media.internal.thread.SharedThreads;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/// Records a server's calls, on a pool of its own with one platform thread for each core.
///
/// **When full.** A slow disk holds up only the pool. Audio then waits within the [BufferBudget],
/// and what does not fit is counted in the [RecordingLosses]. A busy processor fills the budget
/// too, so the acoustic classifier gives way, and then new calls are refused.
public final class Recorder implements AudioTap.Factory, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Recorder.class.getName());
  private static final long INTERVAL_MILLIS = 500;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  /// What a recording counts for with no audio, which bounds how many can wait for the disk.
  private static final int RECORDING_BYTES = 32 * 1024;

  /// What a live call is allowed for: nearly twice what one of 24 kHz PCM usually holds.
  private static final int LIVE_CALL_BYTES = 256 * 1024;

  private final Recording.Shared shared;
  private final BufferBudget budget;
  private final ScheduledThreadPoolExecutor pool;
  private final Set<Job> jobs = ConcurrentHashMap.newKeySet();
  private final long maxLive;
  private final AtomicInteger live = new AtomicInteger();
  private final WriteLateness writes = new WriteLateness(System.nanoTime());

  /// A folder that cannot be used is only warned of, since calls matter more than their recordings.
  public static Recorder start(Path path, OpusCodec opus, RecordingLosses losses) {
    var folder = new RecordingFolder(path);
    try {
      LOG.log(INFO, "Recording each call's sound in " + folder.check());
    } catch (IllegalStateException e) {
      LOG.log(WARNING, "Calls are not recorded until this is mended. " + e.getMessage());
    }
    return new Recorder(folder, opus, losses, Runtime.getRuntime().maxMemory() / 4);
  }

  Recorder(RecordingFolder folder, OpusCodec opus, RecordingLosses losses, long budgetBytes) {
    int threads = Runtime.getRuntime().availableProcessors();
    shared = new Recording.Shared(folder, opus, new FramePool(2 * threads), losses);
    budget = new BufferBudget(budgetBytes);
    maxLive = budgetBytes / LIVE_CALL_BYTES;
    pool =
        new ScheduledThreadPoolExecutor(
            threads,
            SharedThreads.platform("antiphon-recorder").factory(),
            new ThreadPoolExecutor.DiscardPolicy());
    pool.prestartAllCoreThreads();
  }

  @Override
  public AudioTap open(String callId, Instant startedAt, boolean resumed, boolean pausesAtOnce) {
    BufferBudget.Share share = budget.share();
    if (!share.take(RECORDING_BYTES)) {
      shared.losses().failed(callId, "too many recordings are waiting for the disk");
      return AudioTap.NONE;
    }
    var job = new Job(callId, startedAt, resumed, pausesAtOnce, share);
    live.incrementAndGet();
    jobs.add(job);
    pool.execute(job::repeat);
    return job.tap;
  }

  @Override
  public void join(ProcessorLoad load) {
    load.add(writes.lateness);
  }

  @Override
  public boolean isFull() {
    return live.get() >= maxLive;
  }

  /// Finishes every file. It is for after the last call has been closed.
  @Override
  public void close() {
    jobs.forEach(job -> job.tap.end());
    try {
      if (!awaitJobs()) {
        LOG.log(WARNING, "Recordings (" + jobs.size() + ") lack their end: the disk is too slow");
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      pool.shutdownNow();
    }
  }

  private synchronized boolean awaitJobs() throws InterruptedException {
    long deadline = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
    while (!jobs.isEmpty() && System.nanoTime() - deadline < 0) {
      wait(INTERVAL_MILLIS);
    }
    return jobs.isEmpty();
  }

  private synchronized void remove(Job job) {
    if (jobs.remove(job)) {
      job.share.giveBackAll();
      notifyAll();
    }
  }

  /// Runs one recording at each interval, and at once when its call ends.
  private final class Job {
    final BufferBudget.Share share;
    final RecordingTap tap;
    private final Recording recording;
    private long dueNanos = System.nanoTime();

    Job(
        String callId,
        Instant startedAt,
        boolean resumed,
        boolean pausesAtOnce,
        BufferBudget.Share share) {
      this.share = share;
      Instant now = Instant.now();
      long startNanos = System.nanoTime() - Math.max(0, Duration.between(startedAt, now).toNanos());
      tap =
          new RecordingTap(
              () -> Timeline.ofNanos(System.nanoTime() - startNanos),
              pausesAtOnce,
              budget,
              length -> shared.losses().overflowed(callId, length),
              this::ended);
      recording = new Recording(shared, callId, startedAt, resumed, tap);
    }

    private void ended() {
      live.decrementAndGet();
      pool.execute(this::write);
    }

    void repeat() {
      long start = System.nanoTime();
      if (write()) {
        long end = System.nanoTime();
        writes.record(dueNanos, start, end, recording.takeDiskNanos());
        dueNanos = end + MILLISECONDS.toNanos(INTERVAL_MILLIS);
        var _ = pool.schedule(this::repeat, INTERVAL_MILLIS, MILLISECONDS);
      }
    }

    private boolean write() {
      boolean more = false;
      try {
        more = recording.write();
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt(); // The pool is stopping.
      } finally {
        if (!more) {
          remove(this);
        }
      }
      return more;
    }
  }
}
