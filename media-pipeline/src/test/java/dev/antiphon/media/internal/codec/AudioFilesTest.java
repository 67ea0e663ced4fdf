package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.internal.codec.Streams.fixture;
import static dev.antiphon.media.internal.codec.Streams.id3v2;
import static dev.antiphon.media.internal.codec.Streams.join;
import static dev.antiphon.media.internal.codec.Streams.latin1;
import static dev.antiphon.media.internal.codec.Streams.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AudioFilesTest {
  @TempDir Path folder;

  private short[] read(byte[]... parts) throws IOException {
    return AudioFiles.read(Files.write(folder.resolve("misnamed.txt"), join(parts)), 8_000);
  }

  @Test
  void knowsAFileByItsContent() throws Exception {
    byte[] wav = Wav.encode(Signals.tone(440, 22_050, 5_512), 5_512, 22_050);
    byte[] mp3 = fixture("440hz-44k-stereo.mp3");
    for (byte[] file : List.of(wav, mp3, fixture("440hz-stereo.opus"))) {
      assertThat(Signals.snr(Signals.tone(440, 8_000, 2_000), read(file))).isGreaterThan(20);
      assertThat(read(id3v2(random(1, 100_000)), file)).isEqualTo(read(file));
    }
    assertThat(read(new byte[700], mp3)).isEqualTo(read(mp3));
  }

  @ParameterizedTest
  @CsvSource({
    "664c614300000022, is FLAC",
    "49443304000000000000664c6143, is FLAC",
    "00000020667479704d344120, is M4A",
    "1a45dfa39f428681, is WebM",
    "464f524d0000000041494646, is AIFF",
    "fff15080, is AAC",
    "0001020304050607, is not audio of a known type"
  })
  void withoutFfmpegSaysWhatAnotherFileIsAndWhatWouldDo(String hex, String cause)
      throws IOException {
    Path file = Files.write(folder.resolve("misnamed.txt"), HexFormat.of().parseHex(hex));
    var absent = new Ffmpeg(folder.resolve("ffmpeg").toString(), Duration.ofMinutes(1));

    assertThatThrownBy(() -> AudioFiles.decode(file, 8_000, new Collected(), absent))
        .isInstanceOf(BadAudioException.class)
        .hasMessageContainingAll("misnamed.txt", cause, "install ffmpeg", "WAV, MP3 or Ogg Opus");
  }

  @Test
  void anFfmpegThatHangsIsEnded() throws IOException {
    Path stuck = Files.writeString(folder.resolve("stuck"), "#!/bin/sh\nexec sleep 600\n");
    assertThat(stuck.toFile().setExecutable(true)).isTrue();
    Path file = Files.writeString(folder.resolve("memo.flac"), "fLaC");
    var ffmpeg = new Ffmpeg(stuck.toString(), Duration.ofMillis(50));

    assertThatThrownBy(() -> AudioFiles.decode(file, 8_000, new Collected(), ffmpeg))
        .hasMessageContaining("took over");
  }

  @Test
  void refusesWhatHoldsNoAudio() {
    assertThatThrownBy(this::read).hasMessageContaining("is empty");
    assertThatThrownBy(() -> read(latin1("hello\r\n"))).hasMessageContaining("is text");
    assertThatThrownBy(() -> read(latin1("\377\376h\0i\0"))).hasMessageContaining("is text");
    assertThatThrownBy(() -> read(Wav.encode(new short[0], 0, 8_000)))
        .hasMessageContaining("holds no audio");
    assertThatThrownBy(() -> AudioFiles.read(folder, 8_000)).hasMessageContaining("a folder");
  }

  @Test
  void keepsToItsLimits() throws Exception {
    Path path = Files.write(folder.resolve("long.wav"), Wav.encode(new short[0], 0, 8_000));
    int samples = AudioFiles.MAX_MINUTES * 60 * 8_000;
    try (var sparse = new RandomAccessFile(path.toFile(), "rw")) {
      sparse.setLength(44 + 2L * samples);
      assertThat(AudioFiles.read(path, 8_000).length).isEqualTo(samples);
      sparse.setLength(46 + 2L * samples);
      assertThatThrownBy(() -> AudioFiles.read(path, 8_000)).hasMessageContaining("30 minutes");
      sparse.setLength(AudioFiles.MAX_BYTES + 1);
      assertThatThrownBy(() -> AudioFiles.read(path, 8_000)).hasMessageContaining("1 GiB");
    }
  }
}
