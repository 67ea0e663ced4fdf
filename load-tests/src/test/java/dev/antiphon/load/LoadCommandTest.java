package dev.antiphon.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @TempDir Path folder;

  private int load(String flags, String... more) {
    String[] args =
        Stream.of(flags.split(" ", -1), more, new String[] {"--no-pin", "--out=" + folder})
            .flatMap(Stream::of)
            .toArray(String[]::new);
    return LoadCommand.run(new PrintWriter(out, true), new PrintWriter(err, true), args);
  }

  /// A busy machine may make the verdict anything, so it looks only for replies and readings.
  @Test
  void measuresARealServerAndEndsIt() throws Exception {
    String serve =
        "'%s' --enable-native-access=ALL-UNNAMED -cp '%s' dev.antiphon.internal.cli.Main serve"
            .formatted(Programs.jdkTool("java"), System.getProperty("java.class.path"));

    load("--calls 6 --seconds 6 --warm-up 0 --no-idle --tls", "--server-command", serve);

    assertThat(out.toString())
        .as(err.toString())
        .contains("the bundled synthetic clip", "NOT PINNED")
        .containsPattern("\\| +6 \\| +\\d+ \\| +[1-6] \\| +\\d{3,} \\|")
        .doesNotContain("refused", "too long", "lost");
    assertThat(folder.resolve("load.md")).hasContent(out.toString());
    var plot = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    assertThat(plot.parse(folder.resolve("load.svg").toFile()).getDocumentElement().getTagName())
        .isEqualTo("svg");
    Matcher pid = Pattern.compile("has pid (\\d+)").matcher(err.toString());
    assertThat(pid.find()).isTrue();
    assertThat(ProcessHandle.of(Long.parseLong(pid.group(1)))).isEmpty();
  }

  @Test
  void showsWhyAServerDidNotStart() {
    assertThat(load("--calls 1", "--server-command", "echo no such class")).isEqualTo(1);
    assertThat(err.toString()).contains("the server did not start", "no such class");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --calls 10,0          | --calls must be from 1 to 20000
          --no-idle             | --no-idle needs --calls
          --compare --tls       | --compare climbs with the stock protocol
          --url 127.0.0.1       | --url must be such as
          --speech missing.wav  | missing.wav
          --opus mp3            | --opus
          """)
  void refusesWrongFlags(String flags, String message) {
    assertThat(load(flags)).isEqualTo(2);
    assertThat(err.toString()).contains(message);
  }
}
