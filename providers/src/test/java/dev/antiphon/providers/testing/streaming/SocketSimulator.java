package dev.antiphon.providers.testing.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.testing.doubao.Peer;
import dev.antiphon.providers.testing.doubao.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// What the strict stand-ins for the streaming vendors share: a loopback port, faults to play, and
/// a record of what the client did. They follow the vendors' SDKs and documentation, not the live
/// services.
public abstract class SocketSimulator implements AutoCloseable {
  public static final String API_KEY = "simulated-streaming-key";

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /// Serves one upgraded connection, on that connection's thread.
  interface Handler {
    void text(JsonNode message);

    default void binary(byte[] message) {
      throw new Refused(1003, "invalid_message", "Only text is accepted");
    }

    /// Tells the client of a refusal, and closes.
    void refuse(Refused refusal);

    void idle();
  }

  /// What the real service would refuse, with an HTTP status or, once upgraded, a close status.
  static final class Refused extends RuntimeException {
    final int status;
    final String code;

    Refused(int status, String code, String message) {
      super(message);
      this.status = status;
      this.code = code;
    }

    static void unless(boolean acceptable, int status, String code, String message) {
      if (!acceptable) {
        throw new Refused(status, code, message);
      }
    }
  }

  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final List<Connection> connections = new CopyOnWriteArrayList<>();
  private final Queue<JsonNode> messages = new ConcurrentLinkedQueue<>();
  private final Queue<String> violations = new ConcurrentLinkedQueue<>();
  private final Queue<Fault> next = new ConcurrentLinkedQueue<>();
  private final Queue<Integer> nextRefusals = new ConcurrentLinkedQueue<>();
  private final AtomicInteger upgrades = new AtomicInteger();
  private volatile Fault always = Fault.NONE;
  private volatile int refusal;
  private volatile @Nullable Duration idleLimit;

  @SuppressWarnings("this-escape") // No client knows the port until the subclass is made.
  SocketSimulator() {
    try {
      listener = new ServerSocket(0, 1024, InetAddress.ofLiteral("127.0.0.1"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Thread.startVirtualThread(this::accept);
  }

  /// Checks an upgrade, and throws [Refused] if the service would not make it.
  abstract Handler admit(Connection connection);

  /// The body of a refused upgrade.
  abstract JsonNode refusalBody(Refused refused);

  /// How long the service keeps this connection without a message.
  abstract Duration idleLimit(Connection connection);

  public String baseUrl() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /// Queues faults, one for each of the next requests.
  public void next(Fault... faults) {
    next.addAll(List.of(faults));
  }

  /// Sets the fault of every later request.
  public void always(Fault fault) {
    always = fault;
  }

  /// Answers every later upgrade with this status, or with 0 accepts them again. A 429 asks for a
  /// wait of 2 s.
  public void refuseUpgrades(int status) {
    refusal = status;
  }

  public void refuseNextUpgrade(int status) {
    nextRefusals.add(status);
  }

  /// Takes the place of the service's own limit, in later connections.
  public void idleLimit(Duration limit) {
    idleLimit = limit;
  }

  public void killConnections() {
    connections.forEach(Connection::kill);
  }

  /// How many upgrades were asked for, refused ones included.
  public int upgrades() {
    return upgrades.get();
  }

  /// Waits for a connection. Those that were upgraded count from 0.
  public Connection connection(int index) {
    await("connection " + index, () -> connections.size() > index);
    return connections.get(index);
  }

  public long openConnections() {
    return connections.stream().filter(Connection::isOpen).count();
  }

  /// The text messages of all connections.
  public List<JsonNode> messages() {
    return List.copyOf(messages);
  }

  /// What the client did wrong. Faults that were asked for are not listed.
  public List<String> violations() {
    return List.copyOf(violations);
  }

  /// Fails the test if the condition has not come true in 30 s.
  public void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Waited in vain for " + what + "; violations: " + violations);
      }
      LockSupport.parkNanos(2_000_000);
    }
  }

  Fault takeFault() {
    Fault fault = next.poll();
    return fault == null ? always : fault;
  }

  void violation(Refused refused) {
    violations.add(refused.code + ": " + refused.getMessage());
  }

  static void requireKnownFields(JsonNode message, Set<String> known, int status) {
    message
        .fieldNames()
        .forEachRemaining(
            name ->
                Refused.unless(
                    known.contains(name), status, "invalid_message", "Unknown field " + name));
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = listener.accept();
        sockets.add(socket);
        Thread.startVirtualThread(() -> serve(socket));
      }
    } catch (IOException _) {
      // The simulator has been closed.
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      var peer = new Peer(socket, _ -> {});
      Request request = peer.readRequest();
      var connection = new Connection(peer, request);
      Handler handler = admitOrRefuse(connection);
      if (handler != null) {
        socket.setSoTimeout(
            (int) (idleLimit == null ? idleLimit(connection) : idleLimit).toMillis());
        peer.upgrade(request, "");
        connections.add(connection);
        read(connection, handler);
      }
    } catch (ProtocolException e) {
      violations.add(String.valueOf(e.getMessage()));
    } catch (IOException _) {
      // Either side may drop a connection at any time.
    } finally {
      sockets.remove(socket);
    }
  }

  private @Nullable Handler admitOrRefuse(Connection connection) {
    Integer once = nextRefusals.poll();
    int status = once == null ? refusal : once;
    upgrades.incrementAndGet();
    var refused = new Refused(status, "", "The request was refused.");
    if (status == 0) {
      try {
        return admit(connection);
      } catch (Refused e) {
        violation(e);
        refused = e;
      }
    }
    byte[] body = Json.bytes(refusalBody(refused));
    String headers = "Content-Type: application/json\r\nConnection: close\r\nContent-Length: ";
    connection.peer.writeHead(
        refused.status, "", (status == 429 ? "Retry-After: 2\r\n" : "") + headers + body.length);
    connection.peer.write(body);
    return null;
  }

  private void read(Connection connection, Handler handler) throws IOException {
    try {
      Peer.Message message = connection.peer.readMessage();
      while (message.opcode() != Peer.CLOSE) {
        if (connection.isOpen()) {
          handle(message, handler);
        }
        message = connection.peer.readMessage();
      }
      connection.close(1000, "");
    } catch (SocketTimeoutException _) {
      handler.idle();
    } finally {
      connection.kill();
    }
  }

  private void handle(Peer.Message message, Handler handler) {
    try {
      if (message.opcode() == Peer.BINARY) {
        handler.binary(message.data());
        return;
      }
      JsonNode json = Json.parseStrictly(new String(message.data(), UTF_8));
      Refused.unless(json.isObject(), 1008, "invalid_message", "Not a JSON object");
      messages.add(json);
      handler.text(json);
    } catch (Refused e) {
      violation(e);
      handler.refuse(e);
    }
  }

  @Override
  public void close() {
    try {
      listener.close();
      for (Socket socket : sockets) {
        socket.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
