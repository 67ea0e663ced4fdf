package dev.antiphon.providers.internal.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoubaoErrorsTest {
  private final DoubaoErrors errors =
      new DoubaoErrors(
          new DoubaoAccount(
              URI.create("http://127.0.0.1:1"), "s3cret", "", "", Duration.ofSeconds(1)),
          Service.TTS,
          "ours");

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      45000292 | quota exceeded for types: text_words_lifetime                     | 45000292 | QUOTA       | false
      45000292 | quota exceeded for types: qps                                     | 45000292 | RATE_LIMIT  | true
      45000292 | ''                                                                | 45000292 | RATE_LIMIT  | true
      45000000 | {"error":"Quota Exceeded for types: concurrency"}                 | 45000000 | RATE_LIMIT  | true
      http_401 | {"header":{"code":45000010,"message":"Invalid X-Api-Key"}}        | 45000010 | CREDENTIALS | false
      http_403 | {"error":"load grant: requested grant not found"}                 | http_403 | CREDENTIALS | false
      http_403 | {"error":"requested resource not granted"}                        | http_403 | RESOURCE    | false
      ''       | {"code":55000000,"message":"resource ID is mismatched with speaker"} | 55000000 | SPEAKER  | false
      55000001 | {"error":"InvalidSpeaker"}                                        | 55000001 | SPEAKER     | false
      55000001 | {"error":"sami error: codes=52000042, desc=DialogAudioIdle"}      | 52000042 | IDLE        | true
      55000001 | ContextCanceled                                                   | 55000001 | SERVER      | true
      50000000 | found unknown escape character                                    | 50000000 | REQUEST     | false
      ''       | {"status_code":"45000001","message":"unknown model"}              | 45000001 | MODEL       | false
      ''       | {"type":"error","error":{"code":"45000001","message":"bad voice"}} | 45000001 | SPEAKER    | false
      45000081 | ''                                                                | 45000081 | IDLE        | true
      45000151 | wrong format                                                      | 45000151 | REQUEST     | false
      45000002 | empty audio                                                       | 45000002 | EMPTY       | false
      http_429 | <html>                                                            | http_429 | RATE_LIMIT  | true
      http_404 | null                                                              | http_404 | REQUEST     | false
      http_502 | [1]                                                               | http_502 | SERVER      | true
      """)
  void theTextDecidesBeforeTheCode(
      String carried, String report, String code, Kind kind, boolean retryable) {
    DoubaoException error = errors.reported(carried, report);

    assertThat(List.of(error.failure().code(), error.kind(), error.failure().retryable()))
        .containsExactly(code, kind, retryable);
    assertThat(ErrorKinds.of(error.failure())).isEqualTo(kind);
  }

  @Test
  void aServersTextBecomesOneShortLineWithoutTheKey() {
    errors.logId("theirs");

    assertThat(errors.reported("", "bad key s3cret\r\nFAKE LOG" + "x".repeat(9_000)).getMessage())
        .startsWith("Doubao TTS failed: bad key [key] FAKE LOG")
        .endsWith("… (trace id theirs)")
        .hasSizeLessThan(500);
  }
}
