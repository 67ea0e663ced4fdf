package dev.antiphon.providers.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.Failure.Parameter;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FailureTest {
  @ParameterizedTest
  @CsvSource({
    "timeout, TIMEOUT",
    "read_timeout, TIMEOUT",
    "connection, UNREACHABLE",
    "http_429, RATE_LIMITED",
    "http_503, UNAVAILABLE",
    "http_x, OTHER",
    "'', OTHER"
  })
  void aUsersCodeGivesTheKindAndTheirFlagStays(String code, Kind kind) {
    for (boolean retryable : new boolean[] {false, true}) {
      assertThat(Failure.of(new StreamException("No", code, retryable, null)))
          .isEqualTo(Failure.of(kind, code, "No", retryable));
    }
  }

  @Test
  void aBargeInIsNoOtherFailure() {
    assertThat(Failure.of(Chunk.Failure.INTERRUPTED).kind()).isEqualTo(Kind.INTERRUPTED);
  }

  @Test
  void anyOtherExceptionIsKeptForItsStackTrace() {
    var bug = new IllegalStateException("the caller's words");
    assertThat(Failure.of(bug))
        .returns(Kind.OTHER, Failure::kind)
        .returns("", Failure::message)
        .returns(bug, Failure::thrown);
  }

  @Test
  void aThrownFailureComesBackWhole() {
    Failure failure =
        Failure.of(Kind.RATE_LIMITED, "slow_down", "Too many")
            .withRetryAfter(Duration.ofSeconds(2))
            .naming(Set.of(Parameter.MODEL));
    assertThat(Failure.of(failure.toException())).isEqualTo(failure);
    assertThat(failure.toException().failure())
        .isEqualTo(new Chunk.Failure("Too many", "slow_down", true));
  }

  @ParameterizedTest
  @EnumSource
  void doubaosKindsStayAsRetryableAsDocumented(DoubaoException.Kind kind) {
    assertThat(Failure.of(new DoubaoException("No", kind, "45000001", "id")).retryable())
        .isEqualTo(kind.name().matches("RATE_LIMIT|IDLE|SERVER|CONNECTION|TIMEOUT"));
  }
}
