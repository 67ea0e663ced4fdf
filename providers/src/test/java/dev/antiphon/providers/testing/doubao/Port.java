package dev.antiphon.providers.testing.doubao;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/// Accepts sockets on loopback, gives each a virtual thread, and hands its requests to sessions.
final class Port {
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(50);

  private final Hub hub;
  private final ServerSocket listener;
  private final Map<Peer, Thread> peers = new ConcurrentHashMap<>();
  private final AtomicLong longestSendNanos = new AtomicLong();
  private final AtomicLong requests = new AtomicLong();
  private final Thread acceptor =
      Thread.ofVirtual().name("doubao-simulator").unstarted(this::accept);
  private final Thread watchdog =
      Thread.ofVirtual().name("doubao-simulator").unstarted(this::watch);

  Port(Hub hub) {
    this.hub = hub;
    try {
      listener = new ServerSocket(0, 1024, InetAddress.ofLiteral("127.0.0.1"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    acceptor.start();
    watchdog.start();
  }

  int number() {
    return listener.getLocalPort();
  }

  int openSockets() {
    return peers.size();
  }

  Duration longestSend() {
    long inProgress = peers.keySet().stream().mapToLong(Peer::blockedNanos).max().orElse(0);
    return Duration.ofNanos(Math.max(inProgress, longestSendNanos.get()));
  }

  void killAll() {
    List<Peer> doomed = List.copyOf(peers.keySet());
    hub.open().forEach(Session::kill);
    doomed.forEach(Peer::close);
  }

  void close() {
    watchdog.interrupt();
    try {
      listener.close();
      acceptor.join(Duration.ofSeconds(10));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      killAll();
      peers.values().forEach(Thread::interrupt);
    }
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket socket = listener.accept();
        var peer = new Peer(socket, nanos -> longestSendNanos.accumulateAndGet(nanos, Math::max));
        Thread thread = Thread.ofVirtual().name("doubao-simulator").unstarted(() -> serve(peer));
        peers.put(peer, thread);
        thread.start();
      } catch (IOException e) {
        if (!listener.isClosed()) {
          hub.violation("port", "stopped accepting: " + e);
          return;
        }
      }
    }
  }

  private void watch() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
      long now = System.nanoTime();
      hub.open().forEach(session -> session.watch(now));
    }
  }

  /// While a TTS response is being sent this waits for the next request, and so notices an abort.
  private void serve(Peer peer) {
    Session session = null;
    try {
      do {
        Request request = peer.readRequest();
        session = sessionFor(peer, request);
        if (!admit(session)) {
          return;
        }
        session.serve();
      } while (session.service == Service.TTS);
    } catch (ProtocolException e) {
      hub.violation(session == null ? "HTTP" : session.service, e.getMessage());
    } catch (IOException | InterruptedException gone) {
      // Either side may drop a connection at any time.
    } finally {
      peer.close();
      peers.remove(peer);
      if (session != null) {
        session.release();
        session.stopThreads();
      }
    }
  }

  private Session sessionFor(Peer peer, Request request) throws ProtocolException {
    String logId = "20260101000000%020X".formatted(requests.incrementAndGet());
    Optional<Service> service = Service.at(request.path());
    if (service.isEmpty()) {
      peer.respond(404, logId, Json.of("error", "not found"));
      throw new ProtocolException("no service at " + request.path());
    }
    var context = new Session.Context(service.get(), peer, request, logId, hub);
    return switch (service.get()) {
      case ASR -> new AsrSession(context);
      case TTS -> new TtsSession(context);
      case AST -> new AstSession(context);
      case DIALOGUE -> new DialogueSession(context);
      case DUPLEX -> new DuplexSession(context);
    };
  }

  private boolean admit(Session session) {
    hub.add(session);
    Refusal refusal = session.upgradeRefusal;
    try {
      hub.admission.check(session.service, session.request);
    } catch (Refused refused) {
      hub.violation(session.service, refused.getMessage());
      refusal = refused.refusal;
    }
    if (refusal == null) {
      return true;
    }
    if (session.service == Service.TTS) {
      session.fail(refusal);
    } else {
      session.peer.respond(refusal.status(), session.logId(), Json.of("error", refusal.text()));
    }
    return false;
  }
}
