package dev.antiphon.providers.internal.http;

import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// One WebSocket connection with no thread of its own: whole messages in, one queue out.
///
/// **Threads.** Any thread may call any method, and none blocks. A message is written by the thread
/// that sends it, unless an earlier one is still pending. The listener runs on the client's
/// threads.
///
/// **When full.** A sender that can wait holds back while [#isBacklogged]. The link fails if 4 MiB
/// is queued, or if one write takes longer than the timeout. A [Heartbeat] with that period finds a
/// dead peer.
public final class WebSocketLink implements AutoCloseable {
  public static final int MAX_MESSAGE_BYTES = 4 << 20;

  private static final int MAX_QUEUED_BYTES = 4 << 20;
  private static final int BACKLOG_BYTES = 64 << 10;
  private static final int MESSAGE_OVERHEAD_BYTES = 64;
  private static final Executor IN_A_SECOND =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run);

  /// Only queues what it is given. A call already under way may follow [#failed] or a close.
  public interface Listener {
    /// The upgrade has succeeded.
    default void opened() {}

    /// The listener keeps the array.
    void binary(byte[] message);

    void text(String message);

    /// The queue was backlogged, and is now empty.
    void drained();

    /// The link has ended without being asked to. Called at most once.
    void failed(Throwable cause);
  }

  /// The peer closed the connection, which is a failure whatever the status.
  public static final class ClosedByPeer extends IOException {
    public final int status;
    public final String reason;

    ClosedByPeer(int status, String reason) {
      super("Closed with status " + status);
      this.status = status;
      this.reason = reason;
    }
  }

  private enum State {
    LIVE,
    CLOSING,
    ENDED
  }

  private final Scope scope;
  private final Duration timeout;
  private final Listener listener;

  /// Each is a `byte[]` or a `String`.
  private final Deque<Object> queue = new ArrayDeque<>();

  private final HangUpProbe probe = new HangUpProbe(this::fail);
  private final Heartbeat heartbeat;
  private volatile State state = State.LIVE;
  private @Nullable CompletableFuture<WebSocket> handshake;
  private @Nullable WebSocket socket;
  private @Nullable Object finalMessage;
  private volatile @Nullable Predicate<Object> awaitedAnswer;
  private volatile boolean closesOnCancel;
  private int queuedBytes;
  private boolean backlogged;

  /// Whether some thread, or a pending write, has the sole right to write.
  private boolean writing;

  /// A link that is aborted when `parent` is cancelled, unless it is already closing or has been
  /// given a [final message][#setFinalMessage].
  public WebSocketLink(Scope parent, Duration timeout, Listener listener) {
    this.scope = parent.child();
    this.timeout = timeout;
    this.listener = listener;
    heartbeat = new Heartbeat(timeout, this::fail);
  }

  /// Starts to connect. What is sent meanwhile waits in the queue.
  @SuppressWarnings("FutureReturnValueIgnored") // Its failure goes to the listener.
  public void connect(URI uri, Map<String, String> headers) {
    scope.own(
        () -> {
          if (closesOnCancel) {
            close();
          } else if (leaveLive(State.ENDED)) {
            drop();
          }
        });
    if (state != State.LIVE) {
      return;
    }
    WebSocket.Builder builder;
    try {
      builder = SharedClient.webSocket(SharedClient.get(), uri).connectTimeout(timeout);
    } catch (StreamException unusableProxy) {
      fail(unusableProxy);
      return;
    }
    headers.forEach(builder::header);
    CompletableFuture<WebSocket> pending = builder.buildAsync(uri, new Receiver());
    // Cancelling a copy stops the request, yet a socket that opens anyway still reaches `onOpen`.
    CompletableFuture<WebSocket> copy = pending.copy();
    synchronized (this) {
      handshake = copy;
    }
    // The client's own timeout does not cover the body of a refusal.
    pending
        .copy()
        .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
        .whenComplete(
            (_, failure) -> {
              if (failure != null) {
                fail(failure);
              }
            });
    if (state == State.ENDED) {
      drop();
    }
  }

  /// Queues a binary message and keeps the array. After the link's end it does nothing.
  public void send(byte[] message) {
    enqueue(message);
  }

  /// Queues a text message. After the link's end it does nothing.
  public void send(String message) {
    enqueue(message);
  }

  /// Sets the message, a `byte[]` or a `String`, that [#close] sends last, or none. From now on a
  /// cancel closes the link instead of aborting it.
  public synchronized void setFinalMessage(@Nullable Object message) {
    finalMessage = message;
    awaitedAnswer = null;
    closesOnCancel = true;
  }

  /// The same, and the close frame waits for a message that passes `isAnswer`.
  public synchronized void setFinalMessage(Object message, Predicate<Object> isAnswer) {
    setFinalMessage(message);
    awaitedAnswer = isAnswer;
  }

  /// Sends the final message now, and leaves the link open for the answer.
  public void sendFinalMessage() {
    queueFinalMessage();
    startWriting();
  }

  private synchronized void queueFinalMessage() {
    if (finalMessage != null && state == State.LIVE) {
      queue.add(finalMessage);
      queuedBytes += weight(finalMessage);
      finalMessage = null;
    }
  }

  /// Whether so much is queued that the sender should wait for [Listener#drained].
  public synchronized boolean isBacklogged() {
    return backlogged;
  }

  /// Sends what is queued, the final message and a close frame, and aborts after a second at the
  /// latest. The listener hears no more.
  @Override
  public void close() {
    synchronized (this) {
      queueFinalMessage();
      if (!leaveLive(State.CLOSING)) {
        return;
      }
    }
    scope.close();
    boolean open;
    synchronized (this) {
      open = socket != null;
    }
    if (open) {
      IN_A_SECOND.execute(this::abort);
      startWriting();
    } else {
      abort();
    }
  }

  /// Drops the connection and the queue at once. The listener hears no more.
  public void abort() {
    synchronized (this) {
      state = State.ENDED;
    }
    drop();
  }

  private synchronized boolean leaveLive(State next) {
    if (state != State.LIVE) {
      return false;
    }
    state = next;
    return true;
  }

  private void fail(Throwable cause) {
    boolean unasked = leaveLive(State.ENDED);
    abort();
    if (unasked) {
      listener.failed(
          cause instanceof CompletionException && cause.getCause() != null
              ? cause.getCause()
              : cause);
    }
  }

  private void drop() {
    heartbeat.stop();
    WebSocket open;
    Future<?> opening;
    synchronized (this) {
      queue.clear();
      open = socket;
      opening = handshake;
    }
    if (open != null) {
      open.abort();
    } else if (opening != null) {
      opening.cancel(true);
    }
    scope.close();
  }

  private void enqueue(Object message) {
    boolean overflowed;
    synchronized (this) {
      if (state != State.LIVE) {
        return;
      }
      queue.add(message);
      queuedBytes += weight(message);
      backlogged |= queuedBytes > BACKLOG_BYTES;
      overflowed = queuedBytes > MAX_QUEUED_BYTES;
    }
    if (overflowed) {
      fail(new TimeoutException("More than 4 MiB is waiting to be sent"));
    } else {
      startWriting();
    }
  }

  private void startWriting() {
    WebSocket open;
    synchronized (this) {
      open = socket;
      if (open == null || writing) {
        return;
      }
      writing = true;
    }
    writeQueued(open);
  }

  /// Most writes complete at once, so only the others cost a timer and a change of thread.
  @SuppressWarnings("FutureReturnValueIgnored") // Its failure goes to the listener.
  private void writeQueued(WebSocket open) {
    for (Object message = take(open); message != null; message = take(open)) {
      CompletableFuture<WebSocket> write =
          message instanceof byte[] bytes
              ? open.sendBinary(ByteBuffer.wrap(bytes), true)
              : open.sendText((String) message, true);
      probe.wrote();
      if (write.state() != Future.State.SUCCESS) {
        write
            .copy()
            .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
            .whenComplete((_, failure) -> written(open, failure));
        return;
      }
    }
  }

  private void written(WebSocket open, @Nullable Throwable failure) {
    if (failure == null) {
      writeQueued(open);
    } else if (failure instanceof TimeoutException) {
      fail(new TimeoutException("A send was not read within " + timeout.toMillis() + " ms"));
    } else {
      // A peer that hangs up has often said why, and that is still on its way to the listener.
      IN_A_SECOND.execute(() -> fail(failure));
    }
  }

  /// The next message, or null after giving up the right to write.
  @SuppressWarnings("FutureReturnValueIgnored") // The abort that follows covers a failed close.
  private @Nullable Object take(WebSocket open) {
    boolean closing;
    boolean drained;
    synchronized (this) {
      Object message = queue.poll();
      if (message != null) {
        queuedBytes -= weight(message);
        return message;
      }
      closing = state == State.CLOSING && awaitedAnswer == null;
      drained = backlogged && state == State.LIVE;
      backlogged = false;
      writing = closing;
    }
    if (closing) {
      open.sendClose(WebSocket.NORMAL_CLOSURE, "");
    } else if (drained) {
      listener.drained();
    }
    return null;
  }

  private static int weight(Object message) {
    return MESSAGE_OVERHEAD_BYTES
        + (message instanceof byte[] bytes ? bytes.length : ((String) message).length());
  }

  /// Joins the parts of each message. The client calls it from one thread at a time.
  private final class Receiver implements WebSocket.Listener {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);
    private final StringBuilder chars = new StringBuilder(0);

    @Override
    public void onOpen(WebSocket opened) {
      synchronized (WebSocketLink.this) {
        socket = opened;
      }
      if (state == State.ENDED) {
        opened.abort();
        return;
      }
      listener.opened();
      opened.request(Long.MAX_VALUE);
      heartbeat.start(opened);
      startWriting();
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
      received(from);
      if (accepts(bytes.size() + data.remaining())) {
        byte[] part = new byte[data.remaining()];
        data.get(part);
        if (last && bytes.size() == 0) {
          deliver(part);
          return null;
        }
        bytes.writeBytes(part);
        if (last) {
          deliver(bytes.toByteArray());
          bytes.reset();
        }
      }
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence data, boolean last) {
      received(from);
      if (accepts(chars.length() + data.length())) {
        chars.append(data);
        if (last) {
          deliver(chars.toString());
          chars.setLength(0);
        }
      }
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onPing(WebSocket from, ByteBuffer data) {
      received(from);
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onPong(WebSocket from, ByteBuffer data) {
      heartbeat.received();
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
      if (leaveLive(State.CLOSING)) { // The client answers the close by itself.
        scope.close();
        IN_A_SECOND.execute(WebSocketLink.this::abort);
        listener.failed(new ClosedByPeer(status, reason));
      } else {
        abort();
      }
      return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
      fail(error);
    }

    private void received(WebSocket from) {
      heartbeat.received();
      probe.received(from);
    }

    private boolean accepts(int size) {
      if (size > MAX_MESSAGE_BYTES) {
        fail(new ProtocolException("A message is over 4 MiB"));
      }
      return state == State.LIVE || awaitedAnswer != null;
    }

    private void deliver(Object message) {
      if (state != State.LIVE) {
        Predicate<Object> isAnswer = awaitedAnswer;
        if (isAnswer != null && isAnswer.test(message)) {
          awaitedAnswer = null;
          startWriting();
        }
      } else if (message instanceof byte[] binary) {
        listener.binary(binary);
      } else {
        listener.text((String) message);
      }
    }
  }
}
