package dev.antiphon.internal.assembly;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Calls;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.cascade.CascadeStages;
import dev.antiphon.internal.cascade.Cascades;
import dev.antiphon.internal.cascade.SlowToolAck;
import dev.antiphon.internal.journal.Journal;
import dev.antiphon.internal.metrics.Metrics;
import dev.antiphon.internal.relay.SpeechService;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.internal.socket.SocketServer;
import dev.antiphon.internal.socket.SocketTimeouts;
import dev.antiphon.internal.tls.ServerIdentity;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.turn.TurnManagerProvider;
import io.helidon.http.Status;
import io.helidon.webserver.http.HttpRouting;
import io.helidon.webserver.http.ServerResponse;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/// The parts of a running server, started in order and closed in reverse. Any thread may close it.
public final class Server implements AutoCloseable {
  public static final String REALTIME_PATH = "/v1/realtime";

  private static final System.Logger LOG = System.getLogger(Server.class.getName());

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final SocketServer sockets;
  private final URI uri;
  private volatile boolean stopping;

  /// Starts a server that owns `providers`, even if it fails to start.
  ///
  /// @throws IllegalStateException with a message for the user
  public static Server start(Providers providers, OwnParts own) {
    return new Server(providers, own, true);
  }

  /// Starts one with no TLS, for a caller in this process: a certificate seldom names loopback.
  public static Server startPlain(Providers providers) {
    return new Server(providers, OwnParts.NONE, false);
  }

  private Server(Providers providers, OwnParts own, boolean mayUseTls) {
    Settings settings = providers.settings();
    closers.push(providers::close);
    SSLContext tls;
    try {
      tls = mayUseTls ? tls(settings) : null;
      OpusCodec opus = providers.opus();
      Journal journal = Journals.open(settings);
      closers.push(journal::close);
      var calls = new Calls(limits(settings), opus, pipelines(providers, own));
      closers.push(calls::close);
      sockets =
          listen(
              settings,
              tls,
              new Routes(settings, calls, Lineups.of(settings, own), journal, new Metrics()));
      calls.refuseWhile(sockets::isLate);
      LOG.log(INFO, "Opus codec: " + opus.name());
      LOG.log(INFO, "Calls: up to " + settings.maxCalls());
    } catch (RuntimeException | Error e) {
      closeParts();
      throw e;
    }
    uri =
        URI.create(
            (tls == null ? "ws://" : "wss://")
                + local(settings.get(Setting.HOST))
                + ":"
                + sockets.port()
                + REALTIME_PATH);
    LOG.log(INFO, "Console: " + (tls == null ? "http://" : "https://") + uri.getAuthority() + "/");
  }

  private static @Nullable SSLContext tls(Settings settings) {
    ServerIdentity identity = ServerIdentity.read(settings).orElse(null);
    if (identity == null) {
      return null;
    }
    LOG.log(INFO, "TLS: " + identity.describe());
    identity.outOfDate(Instant.now()).ifPresent(problem -> LOG.log(WARNING, problem));
    return identity.context();
  }

  private Pipeline.Factory pipelines(Providers providers, OwnParts own) {
    if (providers.settings().isCascade()) {
      var cascades = new Cascades(stages(providers, own));
      closers.push(cascades::close);
      return cascades;
    }
    SpeechService service = providers.doubao().service();
    if (!own.equals(OwnParts.NONE)) {
      throw new IllegalStateException(
          "The builder's agent, providers and turn-taking are for the cascade, but %s chooses %s"
              .formatted(Setting.PIPELINE, service.name()));
    }
    LOG.log(INFO, "Pipeline: " + service.name());
    return service.relays(providers.stallTimeout());
  }

  private static CascadeStages stages(Providers providers, OwnParts own) {
    providers.prepareVoiceModel();
    Settings settings = providers.settings();
    TurnManagerProvider turns = Turns.choose(settings, providers.classifiers(), own);
    Function<CallInfo, Agent> models = providers.models();
    var synthesizer =
        new FutureTask<>(
            () -> Objects.requireNonNullElseGet(own.synthesizer(), providers::synthesizer));
    Thread loader = Thread.ofVirtual().name("load-synthesizer").start(synthesizer);
    try {
      var stages =
          new CascadeStages(
              providers::newVoiceModel,
              Objects.requireNonNullElseGet(own.recognizer(), providers::recognizer),
              synthesizer.get(), // Each step of a download or a load has its own deadline.
              Objects.requireNonNullElse(own.agents(), CallInfo::model),
              models,
              turns,
              providers.stallTimeout(),
              new SlowToolAck(
                  settings.get(Setting.SLOW_TOOL_ACK_DELAY),
                  settings.find(Setting.SLOW_TOOL_ACK_TEXT).orElse("")));
      LOG.log(INFO, "Voice detection: " + providers.describeVoiceModel());
      announce("Recognition", own.recognizer(), providers::describeRecognizer);
      announce("Agent", own.agents(), providers::describeModel);
      announce("Synthesis", own.synthesizer(), providers::describeSynthesizer);
      return stages;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while starting", e);
    } finally {
      loader.interrupt();
    }
  }

  private static void announce(String stage, @Nullable Object own, Supplier<String> configured) {
    LOG.log(INFO, stage + ": " + (own == null ? configured.get() : "this program's own"));
  }

  private static CallLimits limits(Settings settings) {
    return new CallLimits(
        settings.maxCalls(),
        settings.get(Setting.OUTPUT_LEAD),
        settings.get(Setting.MAX_CALL_LENGTH));
  }

  private SocketServer listen(Settings settings, @Nullable SSLContext tls, Routes routes) {
    try {
      return SocketServer.start(
          settings.get(Setting.HOST).getHostAddress(),
          settings.get(Setting.PORT),
          routes.sockets(),
          http -> {
            routes.addTo(http);
            addProbes(http);
          },
          SocketTimeouts.DEFAULT,
          tls);
    } catch (UncheckedIOException e) {
      throw new SettingsException(
          "%s. Change %s or %s.".formatted(e.getMessage(), Setting.PORT, Setting.HOST), e);
    }
  }

  private void addProbes(HttpRouting.Builder routes) {
    routes
        .get("/health/live", (_, response) -> send(response, "live"))
        .get(
            "/health/ready",
            (_, response) -> {
              if (stopping) {
                send(response.status(Status.SERVICE_UNAVAILABLE_503), "stopping");
              } else {
                send(response, "ready");
              }
            });
  }

  private static void send(ServerResponse response, String line) {
    response.header("Content-Type", "text/plain; charset=utf-8").send(line + "\n");
  }

  /// How a URL names this address from this machine.
  private static String local(InetAddress host) {
    String address = host.isAnyLocalAddress() ? "127.0.0.1" : host.getHostAddress();
    return address.contains(":") ? "[" + address + "]" : address;
  }

  public URI uri() {
    return uri;
  }

  /// Waits for [#close]. If the JVM stops first, callers are still told that the server is going.
  ///
  /// @param whenGuarded runs once that holds
  public void awaitShutdown(Runnable whenGuarded) throws InterruptedException {
    var hook = new Thread(this::stopListening, "antiphon-shutdown");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      whenGuarded.run();
      stopped.await();
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException _) {
        // The JVM is stopping, and the hook finds nothing left to do.
      }
    }
  }

  private synchronized void stopListening() {
    if (!stopping) {
      stopping = true;
      sockets.close();
    }
  }

  @Override
  public synchronized void close() {
    try {
      stopListening();
      closeParts();
    } finally {
      stopped.countDown();
    }
  }

  /// Closes every part, even if one throws.
  private void closeParts() {
    Runnable closer = closers.poll();
    if (closer != null) {
      try {
        closer.run();
      } finally {
        closeParts();
      }
    }
  }
}
