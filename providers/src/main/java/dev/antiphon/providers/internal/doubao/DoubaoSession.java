package dev.antiphon.providers.internal.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.http.WebSocketLink;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.EventSource;
import dev.antiphon.providers.internal.transform.Timer;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// One connection to a WebSocket service, and the one session on it. A subclass adds the service's
/// messages, and turns them into events of type `E`. It fails the session by throwing a
/// [DoubaoException] or a [BadMessageException] while it reads one.
///
/// **Threads.** Only the loop's thread uses it. The socket's threads post what arrives to the loop,
/// which drops it if the session has been closed meanwhile.
public abstract class DoubaoSession<E> {
  /// Hears nothing after either of its last two methods, by when the session is closed.
  public interface Listener<E> {
    /// The service has confirmed the session.
    default void started() {}

    /// The socket is no longer backlogged.
    default void drained() {}

    /// It may throw a [DoubaoException], which fails the session.
    void received(E event);

    /// The session has ended in good order.
    void finished();

    void failed(DoubaoException cause);
  }

  private enum State {
    STARTING,
    RUNNING,
    FINISHING,
    CLOSED
  }

  public final DoubaoErrors errors;
  protected final WebSocketLink socket;
  protected final EventSource events;
  protected final Timer deadline;

  /// Whether the connection was open before the session, and so may have gone stale.
  protected final boolean wasIdle;

  private final String connectId;
  private final boolean adopted;
  private final DoubaoAccount account;
  private final Service service;
  private final Listener<E> listener;
  private State state = State.STARTING;
  private String timeoutMessage = "";

  /// Null unless it allowed this session's start.
  private @Nullable StartLimiter limiter;

  protected DoubaoSession(
      DoubaoAccount account, Service service, EventLoop loop, Listener<E> listener) {
    this(account, service, loop, listener, null);
  }

  /// A session that takes over the spare connection, if that is still to be had.
  @SuppressWarnings("this-escape") // The loop runs timers and events only after this has returned.
  protected DoubaoSession(
      DoubaoAccount account,
      Service service,
      EventLoop loop,
      Listener<E> listener,
      @Nullable SpareConnection spare) {
    this.account = account;
    this.service = service;
    this.listener = listener;
    events = loop.eventSource();
    var receiver = new Receiver();
    if (spare != null && spare.adopt(receiver)) {
      adopted = true;
      wasIdle = spare.hasOpened();
      connectId = spare.connectId;
      socket = spare.link;
      events.scope().own(socket);
    } else {
      adopted = false;
      wasIdle = false;
      connectId = UUID.randomUUID().toString();
      socket = new WebSocketLink(events.scope(), account.timeout(), receiver);
    }
    errors = new DoubaoErrors(account, service, connectId);
    deadline = loop.timer(() -> timeOut(timeoutMessage));
    setDeadline(account.timeout(), "did not answer");
  }

  /// Starts to connect. Messages may be sent at once, and wait for the connection.
  protected final void connect(String resourceId) {
    if (!adopted) {
      socket.connect(account.uri(service), service.headers(account, resourceId, connectId));
    }
  }

  /// The same, for a session that is retried. While the account's [StartLimiter] has no start to
  /// spare, it fails with the service's last refusal and makes no connection.
  protected final void connectWithinQuota(String resourceId) {
    DoubaoException refusal = account.limiter(service).claim(System.nanoTime());
    if (refusal == null) {
      limiter = account.limiter(service);
      connect(resourceId);
    } else {
      failSoon(refusal);
    }
  }

  /// For a constructor, whose caller is not ready to hear of a failure.
  protected final void failSoon(DoubaoException cause) {
    events.post(0, () -> fail(cause));
  }

  /// Fails the session after `wait`, with a message that begins with `what`.
  protected final void setDeadline(Duration wait, String what) {
    timeoutMessage = what + " within " + wait.toMillis() + " ms";
    deadline.after(wait);
  }

  public final boolean isStarting() {
    return state == State.STARTING;
  }

  public final boolean isRunning() {
    return state == State.RUNNING;
  }

  public final boolean isFinishing() {
    return state == State.FINISHING;
  }

  public final boolean isClosed() {
    return state == State.CLOSED;
  }

  /// Whether a sender that can wait should, until [Listener#drained].
  public final boolean isBacklogged() {
    return socket.isBacklogged();
  }

  protected abstract void readBinary(byte[] message);

  /// Text is an error report from every service but Duplex.
  protected void readText(String message) {
    throw errors.reported("", message);
  }

  /// The socket could not be opened, or has ended without being asked to.
  protected void disconnected(Throwable cause) {
    throw errors.transport(cause);
  }

  /// The frame in a message of ASR or Dialogue, unless it is an error frame.
  protected final BinaryFrame frame(byte[] message) {
    BinaryFrame frame = BinaryFrame.decode(message);
    if (frame.type() == BinaryFrame.ERROR) {
      throw errors.reported(Long.toString(frame.errorCode()), new String(frame.payload(), UTF_8));
    }
    return frame;
  }

  /// Sets the message that ends the session. A close or a cancel sends it, and the socket stays for
  /// the answer, a second at most. The vendor records any other ending as an error.
  protected final void setFinishMessage(byte[] message, Predicate<byte[]> isAnswer) {
    socket.setFinalMessage(
        message,
        received -> {
          try {
            return received instanceof byte[] bytes && isAnswer.test(bytes);
          } catch (BadMessageException _) {
            return false;
          }
        });
  }

  /// The service has confirmed the session.
  protected final void started() {
    state = State.RUNNING;
    deadline.cancel();
    if (limiter != null) {
      limiter.started();
    }
    listener.started();
  }

  /// Hands an event to the listener, which decodes any audio in it.
  protected final void deliver(E event) {
    try {
      listener.received(event);
    } catch (BadAudioException e) {
      throw new BadMessageException("bad audio: " + e.getMessage());
    }
  }

  /// Asks the service to end the session, and stays open for its last results.
  public void finish() {
    state = State.FINISHING;
    socket.sendFinalMessage();
  }

  /// The session has ended in good order.
  protected final void finished() {
    close();
    listener.finished();
  }

  public final void timeOut(String what) {
    fail(errors.of(Kind.TIMEOUT, what));
  }

  /// Closes the session, and tells the listener why.
  public void fail(DoubaoException cause) {
    if (limiter != null) {
      limiter.failed(cause, System.nanoTime());
    }
    close();
    listener.failed(cause);
  }

  /// Sends what is queued and closes the socket, within a second. The listener hears no more.
  public void close() {
    state = State.CLOSED;
    deadline.close();
    socket.close();
    events.close();
  }

  private final class Receiver implements WebSocketLink.Listener {
    @Override
    public void binary(byte[] message) {
      post(message.length, () -> readBinary(message));
    }

    @Override
    public void text(String message) {
      post(message.length(), () -> readText(message));
    }

    @Override
    public void drained() {
      post(0, listener::drained);
    }

    @Override
    public void failed(Throwable cause) {
      post(0, () -> disconnected(cause));
    }

    private void post(int bytes, Runnable event) {
      events.post(bytes, () -> run(event));
    }

    private void run(Runnable event) {
      try {
        event.run();
      } catch (BadMessageException e) {
        fail(errors.of(Kind.PROTOCOL, "sent " + e.getMessage()));
      } catch (DoubaoException e) {
        fail(e);
      }
    }
  }
}
