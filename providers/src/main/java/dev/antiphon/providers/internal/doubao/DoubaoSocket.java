package dev.antiphon.providers.internal.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.http.WebSocketLink;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// A connection to one of the four WebSocket services: a [WebSocketLink] with the service's headers
/// and typed errors. No method blocks.
///
/// **Threads.** Events come on the client's threads, to a consumer that only queues them. Whoever
/// takes them from that queue decodes them, and ignores those of a socket that it has closed.
public final class DoubaoSocket implements AutoCloseable {
  private final WebSocketLink link;
  private final DoubaoErrors errors;

  /// Null unless this connection was allowed a start.
  private @Nullable StartLimiter allowance;

  /// What happened on the socket.
  public sealed interface Event {
    /// How many of the service's bytes it holds, for the queue's bound.
    default int size() {
      return switch (this) {
        case Binary binary -> binary.message().length;
        case Text text -> text.message().length();
        case Drained _, Failed _ -> 0;
      };
    }
  }

  /// A whole binary message.
  @SuppressWarnings("ArrayRecordComponent") // The receiver keeps the array.
  public record Binary(byte[] message) implements Event {}

  /// A whole text message, which is an error report from every service but Duplex.
  public record Text(String message) implements Event {}

  /// The socket is no longer backlogged.
  public record Drained() implements Event {}

  /// The socket could not be opened, or has ended without being asked to.
  ///
  /// @param closedNormally whether the service sent a close frame with status 1000
  public record Failed(DoubaoException cause, boolean closedNormally) implements Event {}

  private DoubaoSocket(WebSocketLink link, DoubaoErrors errors) {
    this.link = link;
    this.errors = errors;
  }

  /// Starts to connect, within the account's timeout. Messages may be sent at once; they wait for
  /// the connection. Cancelling `scope` aborts the socket, or closes it if it has a farewell.
  ///
  /// @param events may be called before this returns
  public static DoubaoSocket open(
      Scope scope, DoubaoAccount account, Service service, String resourceId, Consumer<Event> events) {
    return open(scope, account, service, resourceId, events, null);
  }

  private static DoubaoSocket open(
      Scope scope,
      DoubaoAccount account,
      Service service,
      String resourceId,
      Consumer<Event> events,
      @Nullable DoubaoException refusal) {
    String connectId = UUID.randomUUID().toString();
    var errors = new DoubaoErrors(account, service, connectId);
    var link = new WebSocketLink(scope, account.timeout(), new Forwarder(events, errors));
    if (service == Service.DUPLEX && account.apiKey().isEmpty()) {
      refusal =
          errors.of(Kind.CREDENTIALS, "needs an API key, and takes no app id with an access key");
    }
    if (refusal != null) {
      link.abort();
      events.accept(new Failed(refusal, false));
    } else {
      link.connect(account.uri(service), service.headers(account, resourceId, connectId));
    }
    return new DoubaoSocket(link, errors);
  }

  /// The same, for a session that is retried. While the account's [StartLimiter] has no start to
  /// spare, it fails with the service's last refusal and makes no connection.
  public static DoubaoSocket openWithinQuota(
      Scope scope, DoubaoAccount account, Service service, String resourceId, Consumer<Event> events) {
    StartLimiter allowance = account.allowance(service);
    DoubaoException refusal = allowance.claim(System.nanoTime());
    DoubaoSocket socket = open(scope, account, service, resourceId, events, refusal);
    socket.allowance = refusal == null ? allowance : null;
    return socket;
  }

  /// The service has confirmed the session.
  public void started() {
    if (allowance != null) {
      allowance.started();
    }
  }

  /// Tells the account's other calls, if the cause is its quota.
  public void failed(DoubaoException cause) {
    if (allowance != null) {
      allowance.failed(cause, System.nanoTime());
    }
  }

  public void send(BinaryFrame frame) {
    link.send(frame.encode());
  }

  public void send(byte[] message) {
    link.send(message);
  }

  public void send(String message) {
    link.send(message);
  }

  /// Sets the message that ends the session. A close or a cancel sends it, and the socket stays for
  /// the answer, a second at most. The vendor records any other ending as an error.
  public void setFarewell(byte[] message, Predicate<byte[]> isAnswer) {
    link.setFarewell(message, got -> got instanceof byte[] bytes && isAnswer.test(bytes));
  }

  public void setFarewell(String message, Predicate<String> isAnswer) {
    link.setFarewell(message, got -> got instanceof String text && isAnswer.test(text));
  }

  /// The session has ended by itself, or is to be abandoned.
  public void dropFarewell() {
    link.setFarewell(null);
  }

  /// Sends the farewell, unless it has gone, and stays open for the answer.
  public void sendFarewell() {
    link.sendFarewell();
  }

  /// Whether a sender that can wait should, until [Drained].
  public boolean isBacklogged() {
    return link.isBacklogged();
  }

  /// Words this connection's failures.
  public DoubaoErrors errors() {
    return errors;
  }

  /// The frame in a message of ASR or Dialogue.
  ///
  /// @throws DoubaoException if it is damaged, or is an error frame
  public BinaryFrame frame(Binary binary) {
    BinaryFrame frame;
    try {
      frame = BinaryFrame.decode(binary.message());
    } catch (BadMessageException e) {
      throw errors.unreadable(e);
    }
    if (frame.type() == BinaryFrame.ERROR) {
      throw errors.reported(Long.toString(frame.errorCode()), new String(frame.payload(), UTF_8));
    }
    return frame;
  }

  /// The JSON object in a frame.
  ///
  /// @throws DoubaoException if it holds something else
  public JsonNode json(BinaryFrame frame) {
    JsonNode json =
        frame.payload().length == 0 ? DoubaoJson.object() : DoubaoJson.parse(frame.payload());
    if (!json.isObject()) {
      throw errors.of(Kind.PROTOCOL, "sent a frame that holds no JSON object");
    }
    return json;
  }

  /// Sends what is queued and closes, within a second, even if the scope is cancelled meanwhile.
  @Override
  public void close() {
    link.close();
  }

  /// Drops the connection and what is queued.
  public void abort() {
    link.abort();
  }

  private record Forwarder(Consumer<Event> events, DoubaoErrors errors)
      implements WebSocketLink.Listener {
    @Override
    public void binary(byte[] message) {
      events.accept(new Binary(message));
    }

    @Override
    public void text(String message) {
      events.accept(new Text(message));
    }

    @Override
    public void drained() {
      events.accept(new Drained());
    }

    @Override
    public void failed(Throwable cause) {
      boolean normal = cause instanceof WebSocketLink.ClosedByPeer close && close.status == 1000;
      events.accept(new Failed(errors.transport(cause), normal));
    }
  }
}
