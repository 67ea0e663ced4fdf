package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.ring.Signal;
import dev.antiphon.media.internal.text.ErrorRedaction;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.ReconnectListener;
import dev.antiphon.providers.internal.speech.Transforms;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The one thread that owns a transform's state. Each pass runs the posted events, then the timers
/// that are due, and then offers input for as long as the [Transform] takes it.
///
/// **Threads.** Every method is for the loop's thread. A second thread reads the input. A live
/// packet costs no timer and no allocation here.
///
/// **When full.** Input waits, once 64 chunks are read ahead. Events never wait: if 64 MiB of them
/// pile up, the transform fails.
public final class EventLoop {
  private static final System.Logger LOG = System.getLogger(EventLoop.class.getName());

  private final long origin = System.nanoTime();
  private final Signal wake = new Signal();
  private final EventQueue queue = new EventQueue(wake);
  private final OutputBuffer output = new OutputBuffer();
  private final Publisher publisher = new Publisher(output);
  private final List<Timer> timers = new ArrayList<>();
  private final List<Runnable> cleanups = new ArrayList<>();
  private final ChunkStream input;
  private final ReadAhead readAhead;
  private final Scope scope;

  private long now;
  private boolean inputEnded;
  private boolean finished;

  /// Wakes the loop at [#alarmAt], from the timer that all calls share.
  private @Nullable Future<?> alarm;

  private long alarmAt = Timer.NEVER;

  private EventLoop(Scope parent, ChunkStream input) {
    this.input = input;
    readAhead = new ReadAhead(input, wake, origin);
    scope = Transforms.scopeFor(parent, input, output);
  }

  /// Starts a transform and returns its output. Aborting that cancels the transform, as closing
  /// `parent` does.
  public static ChunkStream start(
      String name, Scope parent, ChunkStream input, Function<EventLoop, Transform> transform) {
    var loop = new EventLoop(parent, input);
    loop.scope.fork(name + "-input", loop.readAhead::run);
    loop.scope.fork(name, () -> loop.run(transform));
    return new ChunkStream() {
      @Override
      public @Nullable Chunk next() throws InterruptedException {
        return loop.output.next();
      }

      @Override
      public void abort(StreamException cause) {
        loop.output.abort(cause);
        loop.scope.close();
      }
    };
  }

  public Publisher publisher() {
    return publisher;
  }

  /// Nanoseconds from the transform's start to the start of this pass.
  public long now() {
    return now;
  }

  /// When the chunk on offer arrived, on the clock of [#now]. That may be before the start.
  public long arrival() {
    return readAhead.arrival();
  }

  /// Whether the input is closed, even though some of its chunks may still wait.
  public boolean inputClosed() {
    return readAhead.isClosed();
  }

  /// Whether [Transform#inputEnded] has been called.
  public boolean hasInputEnded() {
    return inputEnded;
  }

  /// A connection has failed, and another will be made. It is logged, unless the input listens.
  public void reportReconnect(StreamException cause) {
    if (input instanceof ReconnectListener listener) {
      listener.reconnected(Failure.of(cause));
    } else {
      LOG.log(System.Logger.Level.WARNING, ErrorRedaction.withheld(cause.getMessage()));
    }
  }

  /// Call it before the error EOS of a failure that ends the transform. An EOS has only a code, so
  /// this is how the input's owner learns the failure's kind.
  public void abortInput(StreamException cause) {
    input.abort(cause);
  }

  /// A timer that is not set. The loop looks at it on every pass, until it is closed.
  public Timer timer(Runnable action) {
    var timer = new Timer(this, action);
    timers.add(timer);
    return timer;
  }

  /// If this makes a pass skip a timer that is due, the alarm brings another pass at once.
  void remove(Timer timer) {
    timers.remove(timer);
  }

  /// A source of events for one provider session, or for other work on other threads.
  public EventSource eventSource() {
    return new EventSource(scope.child(), queue);
  }

  /// Runs the action last, however the transform ends, as to free a codec.
  public void atEnd(Runnable cleanup) {
    cleanups.add(cleanup);
  }

  /// Ends the transform well. Whatever is still open is cut off as interrupted.
  public void finish() {
    finished = true;
  }

  private void run(Function<EventLoop, Transform> factory) throws InterruptedException {
    try {
      Transform transform = factory.apply(this);
      transform.start();
      while (pass(transform)) {
        wake.await();
      }
      publisher.failOpenRoutes(Chunk.Failure.INTERRUPTED);
      output.close();
    } catch (StreamException e) {
      fail(e);
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.ERROR, "A transform failed", ErrorRedaction.withoutMessages(e));
      fail(new StreamException(e.toString(), "internal", false, e));
    } finally {
      if (alarm != null) {
        alarm.cancel(false);
      }
      scope.close();
      cleanups.forEach(Runnable::run);
    }
  }

  /// Returns false when the transform is over.
  private boolean pass(Transform transform) {
    now = System.nanoTime() - origin;
    for (int left = queue.size(); left > 0 && !finished; left--) {
      queue.runNext();
    }
    for (int i = 0; i < timers.size() && !finished; i++) {
      timers.get(i).runIfDue(now);
    }
    offerInput(transform);
    if (!finished) {
      transform.passEnded();
    }
    long next = Timer.NEVER;
    for (int i = 0; i < timers.size(); i++) {
      next = Math.min(next, timers.get(i).due());
    }
    wakeBy(next);
    return !finished && !publisher.isRefused();
  }

  /// A timed wait costs far more than a plain one, and deadlines mostly move later with each
  /// packet. So the alarm is set again only when a deadline moves earlier, or once it has gone off.
  private void wakeBy(long time) {
    if (time < alarmAt || alarmAt <= now) {
      if (alarm != null) {
        alarm.cancel(false);
      }
      alarm = time == Timer.NEVER ? null : wake.wakeAt(origin + time);
      alarmAt = time;
    }
  }

  private void offerInput(Transform transform) {
    if (finished || inputEnded) {
      return;
    }
    // Read first: every chunk that came before the ending is then visible.
    boolean closed = readAhead.isClosed();
    StreamException failure = readAhead.failure();
    readAhead.preview(transform);
    Chunk chunk = readAhead.peek();
    while (chunk != null && !finished && transform.accept(chunk)) {
      readAhead.remove();
      chunk = readAhead.peek();
    }
    if (failure != null) {
      throw failure;
    }
    if (closed && chunk == null) {
      inputEnded = true;
      transform.inputEnded();
    }
  }

  private void fail(StreamException cause) {
    abortInput(cause);
    publisher.failOpenRoutes(cause.failure());
    output.fail(cause);
  }
}
