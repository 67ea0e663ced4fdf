package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.SpeechRun.client;
import static dev.antiphon.providers.doubao.SpeechRun.route;
import static dev.antiphon.providers.doubao.SpeechRun.speech;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.testing.doubao.AstSession;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Ends ASR and AST in every way at once, while audio goes up and events come down.

class SpeechAdaptersRaceTest {
  private static final int CALLERS = 12;
  private static final int ROUNDS = 12;

  private final DoubaoSimulator doubao = new DoubaoSimulator().anyPace();

  private interface Round {
    void run(Random random) throws Exception;
  }

  @AfterEach
  void nothingIsLeft() {
    try (doubao) {
      doubao.awaitOpenConnections(0);
      assertThat(doubao.violations()).isEmpty();
    }
  }

  private static void repeat(Round round) throws Exception {
    try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
      var results = new ArrayList<Future<?>>();
      for (int seed = 0; seed < CALLERS; seed++) {
        var random = new Random(seed);
        results.add(
            callers.submit(
                () -> {
                  for (int i = 0; i < ROUNDS; i++) {
                    round.run(random);
                  }
                  return null;
                }));
      }
      for (Future<?> result : results) {
        result.get();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"asr", "interim asr", "ast", "push-to-talk ast"})
  void cancelCloseSendAndReceiveLeaveWellFormedOutput(String adapter) throws Exception {
    Transformer transformer =
        switch (adapter) {
          case "asr" -> new DoubaoRecognizer(client(doubao));
          case "interim asr" -> new DoubaoRecognizer(client(doubao)).withInterimResults();
          case "ast" -> new DoubaoTranslator(client(doubao));
          default -> new DoubaoTranslator(client(doubao)).withPushToTalk();
        };
    repeat(
        random -> {
          try (var run =
              new SpeechRun(transformer).write(speech("a", 1, 160).beginning().ending())) {
            int ending = random.nextInt(5);
            long delay = random.nextInt(20_000_000);
            var other =
                new Background<>(
                    true,
                    () -> {
                      LockSupport.parkNanos(delay);
                      switch (ending) {
                        case 0 -> run.scope.close();
                        case 1 -> doubao.killOne(new Random(delay));
                        case 2 -> run.write(speech("b", 2, 80).beginning().ending());
                        case 3 -> run.input.fail(new StreamException("unplugged"));
                        default -> {}
                      }
                      run.input.close();
                      return null;
                    });
            checkBoundaries(run);
            other.result();
          }
        });
  }

  @Test
  void aFailureThatRacesTheCommitGivesAllOfTheTurnOrNone() throws Exception {
    doubao.always(
        Service.AST,
        Fault.manual()
            .and(
                Fault.onStart(
                    session -> ((AstSession) session).send(651, "Oui").fail(Refusal.BUSY))));
    var translator = new DoubaoTranslator(client(doubao)).withPushToTalk();
    repeat(
        random -> {
          try (var run = new SpeechRun(translator).write(route("in").beginning())) {
            LockSupport.parkNanos(random.nextInt(20_000_000));
            run.write(route("in").ending());

            assertThat(run.failure(DoubaoException.class).failure().code()).isEqualTo("55000031");
            assertThat(run.described())
                .isIn(
                    List.of(),
                    List.of("T:in <", "T:in Oui", "R1 <route>55000031", "T:in >55000031"));
          }
        });
  }

  /// Every channel has one BOS, data, and one EOS; only a cancel may cut that short.
  private static void checkBoundaries(SpeechRun run) throws InterruptedException {
    var open = new HashSet<String>();
    var ended = new HashSet<String>();
    try {
      for (Chunk chunk = run.output.next(); chunk != null; chunk = run.output.next()) {
        String route = chunk.streamId() + " " + chunk.label() + " ";
        String channel = route + (chunk.part() == null ? "" : chunk.part().getClass());
        assertThat(ended).doesNotContain(route, channel);
        if (chunk.part() != null) {
          assertThat(open.add(channel))
              .as("%s is a BOS if it is the first", chunk)
              .isEqualTo(chunk.bos());
        }
        if (chunk.eos()) {
          ended.add(channel);
          open.removeIf(name -> name.startsWith(channel));
        }
      }
    } catch (StreamException e) {
      assertThat(e.failure().code()).as(e.getMessage()).isIn("cancelled", "connection", "");
      if (e.failure().code().equals("cancelled")) {
        return;
      }
    }
    assertThat(open).isEmpty();
  }
}
