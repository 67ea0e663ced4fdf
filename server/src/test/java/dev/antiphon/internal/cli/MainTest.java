package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {

  @Test
  void helpListsEveryCommand() {
    assertThat(Run.of("--help").succeeded().out())
        .contains("  serve ", "  call ", "  check ", "  test ", "  format ", "  bench ", "  java ");
    assertThat(Run.of("call", "-h").succeeded().out()).contains("--say", "--json", "--url");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          serv                       | Did you mean: antiphon serve
          serve --port http          | VOICEAGENT_PORT must be a whole number
          serve --host 0.0.0.0       | VOICEAGENT_API_KEYS must be set
          call                       | Give a recording
          call --say Hi --url nohost | expected a URL such as ws://
          call --say Hi --api-key é  | printable ASCII
          """)
  void wrongUseIsExplainedWithoutAStackTrace(String line, String explanation) {
    Run run = Run.of((Object[]) line.split(" ", -1));

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(explanation).doesNotContain("Exception", "\tat ");
  }

  @ParameterizedTest
  @CsvSource({
    "http://localhost:8080, ws://localhost:8080/v1/realtime",
    "https://localhost/v1/?metadata.a=%20, wss://localhost/v1/realtime?metadata.a=%20",
    "ws://localhost/voice/v1/realtime, ws://localhost/voice/v1/realtime"
  })
  void completesAServersUrl(String typed, String meant) {
    assertThat(new ServerUrl().convert(typed)).hasToString(meant);
  }

  @Test
  void aLogRecordIsOneLine() {
    var written = new StringWriter();
    var entry = new LogRecord(Level.WARNING, "call_1: one\nWARNING forged\u001b[2J");
    entry.setThrown(new IllegalStateException("outer", new IOException("inner")));

    new OneLineLogHandler(new PrintWriter(written)).publish(entry);

    assertThat(written.toString())
        .hasLineCount(1)
        .contains("WARNING call_1: one", "outer (MainTest.java:", "inner")
        .doesNotContain("\u001b");
  }
}
