package dev.antiphon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Phrases;
import dev.antiphon.agent.Reply;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.ScriptedSpeech;
import dev.antiphon.testing.SimulatedTwilio;
import dev.antiphon.testing.TestCalls;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Fallbacks and phrases, as the builder gives them to a whole server.
class FallbacksTest {
  private static final Failure DOWN = Failure.of(Failure.Kind.UNAVAILABLE, "http_503", "Down");

  private final List<String> spoken = new CopyOnWriteArrayList<>();

  private Synthesizer recording() {
    SynthesisSession beeps = TestCalls.speaking(100);
    return new SegmentSynthesizer(
        (text, scope, out) -> {
          spoken.add(text);
          beeps.speak(text, scope, out);
        },
        500);
  }

  private static Agent failing(String first) {
    return (_, reply) -> {
      reply.say(first);
      throw DOWN.toException();
    };
  }

  @Test
  void theAgentRunsOnceThoughItsModelBreaksOffBeforeASentenceAndIsReplaced() throws Exception {
    var runs = new AtomicInteger();
    try (var server =
            ScriptedSpeech.server("JOURNAL_URL", "none", "SLOW_TOOL_ACK_DELAY_MS", "0")
                .synthesizer(recording())
                .model(failing("Sure, never"))
                .fallbackModel((_, reply) -> reply.say("It is noon."))
                .agent(
                    call ->
                        (prompt, reply) -> {
                          runs.incrementAndGet();
                          call.model().respond(prompt, reply);
                        })
                .start();
        var call = SimulatedTwilio.unsigned(server.port()).call()) {
      call.press("1#");
      Eventually.until("the answer", () -> spoken.contains("It is noon."));
      assertThat(runs).hasValue(1);
      assertThat(spoken).noneMatch(text -> text.contains("never"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProgramsOwnModelIsAskedAgainAfterAnEmptyAnswerOrALostConnection(boolean empty)
      throws Exception {
    var asked = new AtomicInteger();
    Agent model =
        (_, reply) -> {
          if (asked.incrementAndGet() > 1) {
            reply.say("It is noon.");
          } else if (!empty) {
            throw new IOException("Connection reset");
          }
        };
    try (var server =
            ScriptedSpeech.server("JOURNAL_URL", "none")
                .synthesizer(recording())
                .model(model)
                .start();
        var call = SimulatedTwilio.unsigned(server.port()).call()) {
      call.press("1#");
      Eventually.until("the answer", () -> spoken.contains("It is noon."));
      assertThat(asked).hasValue(2);
    }
  }

  @Test
  void anAgentsOwnReplyIsWrittenToOnItsThreadAndMayThrow() throws Exception {
    Agent.Factory guarded =
        call ->
            (prompt, reply) -> {
              Thread own = Thread.currentThread();
              InvocationHandler guard =
                  (_, _, _) -> {
                    throw new SecurityException(
                        own.equals(Thread.currentThread()) ? "Own." : "Other.");
                  };
              try {
                call.model()
                    .respond(
                        prompt,
                        (Reply)
                            Proxy.newProxyInstance(
                                Reply.class.getClassLoader(), new Class<?>[] {Reply.class}, guard));
              } catch (SecurityException e) {
                reply.say(e.getMessage());
              }
            };
    try (var server =
            ScriptedSpeech.server("JOURNAL_URL", "none")
                .synthesizer(recording())
                .model((_, reply) -> reply.say("Secret."))
                .agent(guarded)
                .start();
        var call = SimulatedTwilio.unsigned(server.port()).call()) {
      call.press("1#");
      Eventually.until("the agent's words", () -> spoken.contains("Own."));
    }
  }

  @Test
  void aProgramsOwnPhrasesAreRecordedAndThreeFailedTurnsEndTheCall() throws Exception {
    try (var server =
            ScriptedSpeech.server("JOURNAL_URL", "none", "ASR_LANGUAGE", "de", "APOLOGY", "Unused.")
                .synthesizer(recording())
                .phrases("de-AT", new Phrases("Gleich.", "Wie bitte?", "Servus."))
                .model(failing(""))
                .start();
        var call = SimulatedTwilio.unsigned(server.port()).call()) {
      Eventually.until("the recordings", () -> spoken.size() == 3);
      for (int turn = 1; call.isOpen(); turn++) {
        long heard = call.heardMillis();
        call.press("1#");
        Eventually.until("a phrase", () -> call.heardMillis() >= heard + 100 || !call.isOpen());
        assertThat(turn).isLessThan(50);
        Thread.sleep(300);
      }
      assertThat(spoken).containsExactly("Gleich.", "Wie bitte?", "Servus.");
    }
  }

  @Test
  void withSynthesisDownFromTheStartTheApologyComesFromTheJar() throws Exception {
    Synthesizer down =
        new SegmentSynthesizer(
            (_, _, _) -> {
              throw DOWN.toException();
            },
            500);
    try (var server = ScriptedSpeech.server("JOURNAL_URL", "none").synthesizer(down).start();
        var call = SimulatedTwilio.unsigned(server.port()).call()) {
      call.press("1#");
      Eventually.until("the apology", () -> call.receivedMillis() > 1_000);
    }
  }
}
