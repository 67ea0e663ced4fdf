package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.Wav;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.RoomAudio;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// `score` on a folder, with the real detector and acoustic model.
class ScoreRecordingsTest {
  @AutoClose private final OpenAiSimulator recognizer = new OpenAiSimulator();

  @TempDir Path folder;
  private Path labels;
  private double firstEnd;
  private double secondEnd;

  /// The same sentence twice, five seconds apart.
  @BeforeEach
  void record() throws Exception {
    short[] hello = RoomAudio.recording("hello");
    int millis = hello.length / RoomAudio.PER_MILLI;
    short[] audio =
        new RoomAudio(2 * millis + 6_000)
            .say(500, hello, -20)
            .say(millis + 5_500, hello, -20)
            .samples();
    Files.write(folder.resolve("call.wav"), Wav.encode(audio, audio.length, RoomAudio.RATE));
    labels = folder.resolve("call.txt");
    firstEnd = (millis + 300) / 1000.0;
    secondEnd = (2 * millis + 5_300) / 1000.0;
  }

  private Run score(Object... options) {
    Map<String, String> settings = Simulated.settings(recognizer, "ASR");
    return Run.with(
        settings, Stream.concat(Stream.of("score", folder), Stream.of(options)).toArray());
  }

  @Test
  void withoutLabelsARecordingIsOneTurnWhichALongPauseCuts() throws IOException {
    Run run = score("--json").succeeded();

    assertThat(run.each("file")).containsExactly("call.wav");
    assertThat(run.each("cut_ins")).containsExactly("1");
    assertThat(score().succeeded().out()).containsPattern("now 500 +1 \\(100%\\)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%1$s\t%1$s\tend\n%2$s\t%2$s\tend\n",
        "\uFEFF%2$s %2$s End\r\n\\\t100\t200\r\n\r\n0,1\t0,2\thold\r\n%1$s\t%1$s\tEND "
      })
  void labelsDivideItIntoTurns(String saved) throws IOException {
    Files.writeString(labels, saved.formatted(firstEnd, secondEnd));

    Run run = score("--json").succeeded();

    assertThat(run.each("cut_ins")).containsExactly("0", "0");
    assertThat(run.each("wait_ms"))
        .allSatisfy(wait -> assertThat(Integer.parseInt(wait)).isBetween(500, 3_800));
  }

  @Test
  void whatCannotBeScoredIsNamed() throws IOException {
    Files.writeString(labels, "1\t2\tend\n3\t4\tfinished\n");
    assertRefused("call.txt, line 2");
    Files.writeString(labels, "1\t2\tend\n", StandardCharsets.UTF_16);
    assertRefused("call.txt: the labels must be saved as UTF-8");
    Path misnamed = Files.move(labels, folder.resolve("Labels 1.txt"));
    assertRefused("Labels 1.txt: no recording has the name");
    Files.delete(misnamed);
    Files.writeString(folder.resolve("broken.wav"), "RIFF");
    assertRefused("broken.wav");
  }

  private void assertRefused(String cause) {
    Run run = score();
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(cause);
  }
}
