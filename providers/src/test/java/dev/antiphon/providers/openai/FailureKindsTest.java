package dev.antiphon.providers.openai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.Failure.Parameter;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// What a refusal tells the call and `check`.
class FailureKindsTest {
  private static final Prompt HI = Prompt.of(List.of(new Message.User("Hi")));

  private final OpenAiSimulator simulator = new OpenAiSimulator();

  @AfterEach
  void stop() {
    simulator.close();
  }

  private Failure refused(int status, String retryAfter, String body) {
    simulator.onRaw(
        OpenAiSimulator.CHAT,
        (_, reply) ->
            reply.header("Retry-After", retryAfter).begin(status, "application/json").write(body));
    var chat = new OpenAiChat(OpenAiEndpoint.of(simulator.baseUrl(), "m"));
    return Failure.of(catchThrowable(() -> chat.respond(HI, new RecordedReply())));
  }

  @ParameterizedTest
  @CsvSource({
    "400, BAD_REQUEST, false",
    "401, UNAUTHORIZED, false",
    "402, QUOTA, false",
    "403, FORBIDDEN, false",
    "404, NOT_FOUND, false",
    "405, OTHER, false",
    "408, UNAVAILABLE, true",
    "429, RATE_LIMITED, true",
    "504, UNAVAILABLE, true"
  })
  void theStatusGivesTheKindWhateverTheCode(int status, Kind kind, boolean retryable) {
    assertThat(refused(status, "", "{\"error\":{\"code\":\"timeout\",\"message\":\"No\"}}"))
        .returns(kind, Failure::kind)
        .returns(retryable, Failure::retryable)
        .returns("timeout", Failure::code);
  }

  @Test
  void anErrorUnderStatus200TakesItsKindFromItsCode() {
    assertThat(refused(200, "", "{\"error\":{\"code\":429}}").kind()).isEqualTo(Kind.RATE_LIMITED);
  }

  @Test
  void aRefusalNamesTheParametersInItsText() {
    assertThat(refused(404, "", "{\"error\":\"This Model has no such voice\"}").named())
        .containsOnly(Parameter.MODEL, Parameter.VOICE);
  }

  @Test
  void retryAfterIsInSecondsOrADate() {
    assertThat(refused(429, "7", "{}").retryAfter()).hasSeconds(7);
    assertThat(refused(503, "Fri, 1 Jan 2100 00:00:00 GMT", "{}").retryAfter()).isPositive();
    for (String none : List.of("", "-1", "soon", "Thu, 1 Jan 1970 00:00:00 GMT")) {
      assertThat(refused(429, none, "{}").retryAfter()).isZero();
    }
  }
}
