package dev.antiphon.media.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Recordings that only the real ffmpeg decodes. Each is a second of a tone.
class FfmpegTest {
  @TempDir static Path folder;

  @BeforeAll
  static void record() throws Exception {
    Files.write(
        folder.resolve("tone.wav"), Wav.encode(Signals.tone(440, 48_000, 48_000), 48_000, 48_000));
    String outputs =
        "memo.m4a -ac 2 memo.flac memo.webm -c:a libvorbis memo.ogg -c:a adpcm_ima_wav adpcm.wav"
            + " -rf64 always rf64.wav memo.aiff memo.wv";
    var command = new ArrayList<>(List.of("ffmpeg", "-v", "error", "-i", "tone.wav"));
    command.addAll(List.of(outputs.split(" ", -1)));
    Process ffmpeg;
    try {
      ffmpeg = new ProcessBuilder(command).directory(folder.toFile()).start();
    } catch (IOException e) {
      Prerequisites.require(false, "ffmpeg");
      throw e;
    }
    assertThat(ffmpeg.waitFor(1, TimeUnit.MINUTES)).isTrue();
    assertThat(new String(ffmpeg.getErrorStream().readAllBytes(), UTF_8)).isEmpty();
  }

  private static void assertPlays(Path file) throws IOException {
    short[] heard = AudioFiles.read(file, 8_000);

    assertThat(heard.length).isBetween(7_900, 8_400);
    assertThat(Signals.level(Signals.middle(heard), 440, 8_000)).isBetween(0.6, 1.1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "memo.m4a",
        "memo.flac",
        "memo.webm",
        "memo.ogg",
        "adpcm.wav",
        "rf64.wav",
        "memo.aiff",
        "memo.wv"
      })
  void otherTypesPlayWhole(String name) throws IOException {
    assertPlays(folder.resolve(name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-y", "concat:a|b $(x) %d.png"})
  void ffmpegDoesNotInterpretTheFileName(String name) throws IOException {
    assertPlays(Files.copy(folder.resolve("memo.m4a"), folder.resolve(name)));
  }

  @Test
  void aPipeIsReadThoughTheTypeNeedsSeeking() throws Exception {
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Process writer =
        new ProcessBuilder("cp", "memo.m4a", "pipe").directory(folder.toFile()).start();
    try {
      assertPlays(pipe);
    } finally {
      writer.destroy();
    }
  }

  @Test
  void aPlaylistOpensNothingElse() throws IOException {
    // The control character keeps it from being refused as text.
    Path list =
        Files.writeString(folder.resolve("list"), "ffconcat version 1.0\nfile memo.flac\n#\1\n");

    assertThatThrownBy(() -> AudioFiles.read(list, 8_000))
        .isInstanceOf(BadAudioException.class)
        .hasMessageContaining("not audio of a known type");
  }

  @Test
  void damageIsReportedAndNotSkipped() throws IOException {
    byte[] m4a = Files.readAllBytes(folder.resolve("memo.m4a"));
    Path cut = Files.write(folder.resolve("cut.m4a"), Arrays.copyOf(m4a, m4a.length / 2));
    Arrays.fill(m4a, m4a.length / 3, m4a.length / 2, (byte) 0x55);
    Path overwritten = Files.write(folder.resolve("overwritten.m4a"), m4a);

    assertThatThrownBy(() -> AudioFiles.read(cut, 8_000))
        .isInstanceOf(BadAudioException.class)
        .hasMessageContainingAll("cut.m4a", "M4A", "moov atom not found");
    assertThatThrownBy(() -> AudioFiles.read(overwritten, 8_000))
        .hasMessageContaining("ffmpeg cannot read it");
  }
}
