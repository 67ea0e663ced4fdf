package dev.antiphon.providers.internal.classify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Slots, deadlines and connections.
class SlotsTest {
  private static final Duration BRIEF = Duration.ofMillis(100);

  private static <T> FutureTask<T> start(Callable<T> question) {
    var task = new FutureTask<>(question);
    Thread.startVirtualThread(task);
    return task;
  }

  /// Makes the service hang, and returns a permit for each request that it holds.
  private static Semaphore hang(ClassifierFixture asking) {
    var held = new Semaphore(0);
    asking.simulator.onRequest(
        (_, _) -> {
          held.release();
          OpenAiSimulator.stall();
        });
    return held;
  }

  @Test
  void bothQuestionsAndAllModelsShareTheSlotsAndAFullPoolIsLoggedOnce() throws Exception {
    var warnings = new CopyOnWriteArrayList<String>();
    Logger log = Logger.getLogger(RemoteClassifiers.class.getName());
    log.setFilter(entry -> !warnings.add(entry.getMessage()));
    try (var asking = new ClassifierFixture(Service.JEV, 2);
        var other = new ClassifierFixture(Service.QWEN_TURBO)) {
      Semaphore held = hang(asking);
      FutureTask<?> first = start(asking::endOfTurn);
      FutureTask<?> second = start(asking::interruption);
      held.acquire(2);
      assertThat(warnings).isEmpty();

      for (int i = 0; i < 3; i++) {
        assertThatThrownBy(
                () ->
                    asking
                        .classifiers
                        .endOfTurn(other.model, BRIEF)
                        .classify(ClassifierFixture.TURN))
            .hasMessageContaining("no free slot within 100 ms; raise THE_LIMIT");
      }
      assertThat(other.simulator.requests()).isEmpty();
      assertThat(warnings).singleElement().asString().contains("All 2", "Raise THE_LIMIT");

      first.cancel(true);
      asking
          .classifiers
          .endOfTurn(other.model, ClassifierFixture.PATIENT)
          .classify(ClassifierFixture.TURN);
      assertThat(second).isNotDone();
    } finally {
      log.setFilter(null);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSilentOrDribblingServiceTimesOutAndFreesTheSlot(Service service) throws Exception {
    try (var asking = new ClassifierFixture(service, 1)) {
      for (ClassifierSimulator.Script slow :
          List.<ClassifierSimulator.Script>of(
              (_, _) -> OpenAiSimulator.stall(),
              (_, reply) -> reply.raw().begin(200, "").repeatUntilDropped("\n"))) {
        asking.simulator.onRequest(slow);
        assertThatThrownBy(
                () ->
                    asking
                        .classifiers
                        .interruption(asking.model, BRIEF)
                        .classify(ClassifierFixture.OVERLAP))
            .hasMessageContaining("did not answer within 100 ms");
      }
    }
  }

  @Test
  void interruptingARequestClosesItsConnection() throws Exception {
    try (var server = new ServerSocket(0, 8, InetAddress.ofLiteral("127.0.0.1"));
        var classifiers = new RemoteClassifiers(1, "THE_LIMIT")) {
      server.setSoTimeout(60_000);
      var model = RemoteModel.jev(URI.create("http://127.0.0.1:" + server.getLocalPort()), "", "m");
      FutureTask<?> asked =
          start(
              () ->
                  classifiers
                      .endOfTurn(model, Duration.ofHours(1))
                      .classify(ClassifierFixture.TURN));
      try (Socket socket = server.accept()) {
        socket.setSoTimeout(60_000);
        assertThat(socket.getInputStream().read()).isEqualTo('P');
        asked.cancel(true);
        socket.getInputStream().readAllBytes(); // Throws, unless the stream ends.
      }
    }
  }

  @Test
  void closingCancelsEveryRequestAndRefusesMore() throws Exception {
    try (var asking = new ClassifierFixture(Service.LLM, 1)) {
      Semaphore held = hang(asking);
      FutureTask<?> sent = start(asking::endOfTurn);
      held.acquire();
      FutureTask<?> waiting = start(asking::interruption);
      asking.classifiers.close();
      assertThatThrownBy(sent::get).hasCauseInstanceOf(InterruptedException.class);
      assertThatThrownBy(waiting::get).hasCauseInstanceOf(InterruptedException.class);
      assertThat(asking.simulator.requests()).hasSize(1);
    }
  }

  /// A stream's connection returns to the pool just after its answer, so a few may be opened.
  @ParameterizedTest
  @EnumSource
  void connectionsAreReused(Service service) throws Exception {
    try (var asking = new ClassifierFixture(service)) {
      for (int i = 0; i < 15; i++) {
        asking.endOfTurn();
        asking.interruption();
      }
      assertThat(
              asking.simulator.requests().stream()
                  .map(ClassifierSimulator.Request::clientPort)
                  .distinct())
          .hasSizeLessThan(15);
    }
  }

  @Test
  void namesAServiceThatIsNotRunning() throws Exception {
    // Bound but not listening, so the port stays ours.
    try (var unheard = new Socket();
        var classifiers = new RemoteClassifiers(1, "THE_LIMIT")) {
      unheard.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      String url = "http://127.0.0.1:" + unheard.getLocalPort();
      var model = RemoteModel.jev(URI.create(url), "", "m");
      assertThatThrownBy(
              () ->
                  classifiers
                      .endOfTurn(model, ClassifierFixture.PATIENT)
                      .classify(ClassifierFixture.TURN))
          .hasMessageContaining("jev:m at " + url + " cannot be reached");
    }
  }
}
