package dev.antiphon.media.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.media.AudioFormat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/// Has the ffmpeg program decode a recording.
///
/// @param program its name on the `PATH`, or its path
/// @param deadline how long it may take over one file
record Ffmpeg(String program, Duration deadline) {
  static final Ffmpeg ON_PATH = new Ffmpeg("ffmpeg", Duration.ofMinutes(5));

  /// Types that hold their own audio. A playlist would have ffmpeg open whatever it names.
  private static final String CONTAINERS =
      "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv";

  private static final int MAX_QUOTE_BYTES = 300;
  private static final int BLOCK = 1 << 16;

  /// Emits the file's audio in mono at `outRate`.
  ///
  /// @param why the reason that the file needs ffmpeg, with which an error begins
  void decode(Path file, String why, int outRate, PcmSink out)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile("antiphon-ffmpeg", ".log");
    try {
      Process process = start(file, why, outRate, log);
      CompletableFuture<Process> exit =
          process.onExit().orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS);
      var _ = exit.whenComplete((_, _) -> process.toHandle().destroyForcibly());
      try (InputStream pcm = process.getInputStream();
          var decoder = AudioDecoder.open(AudioFormat.pcm(outRate), outRate)) {
        for (byte[] bytes = pcm.readNBytes(BLOCK);
            bytes.length > 0;
            bytes = pcm.readNBytes(BLOCK)) {
          decoder.decode(bytes, 0, bytes.length, out);
        }
        if (process.waitFor() != 0) {
          String cause =
              exit.isCompletedExceptionally()
                  ? "it took over " + deadline.toSeconds() + " s"
                  : firstLine(log);
          throw new BadAudioException(why + ", and ffmpeg cannot read it: " + cause);
        }
      } finally {
        process.destroyForcibly().waitFor();
      }
    } finally {
      Files.delete(log);
    }
  }

  private Process start(Path file, String why, int outRate, Path log) {
    var command = new ArrayList<>(List.of(program, "-nostdin", "-v", "error", "-xerror"));
    command.addAll(List.of("-protocol_whitelist", "file", "-format_whitelist", CONTAINERS));
    // ffmpeg reads meaning into names, so it gets the open file. Unlike pipe:0, this can seek.
    command.addAll(List.of("-i", "file:/dev/stdin", "-vn", "-sn", "-dn"));
    command.addAll(List.of("-ac", "1", "-ar", "" + outRate, "-f", "s16le", "pipe:1"));
    var builder = new ProcessBuilder(command).redirectInput(file.toFile());
    try {
      return builder.redirectError(log.toFile()).start();
    } catch (IOException e) {
      throw new BadAudioException(
          why + "; install ffmpeg to play it, or use WAV, MP3 or Ogg Opus", e);
    }
  }

  /// Without the name and address of the part of ffmpeg that wrote it.
  private static String firstLine(Path log) throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      String text = new String(in.readNBytes(MAX_QUOTE_BYTES), UTF_8);
      return text.lines().findFirst().orElse("it failed").replaceFirst("^(?:\\[[^]]*] )+", "");
    }
  }
}
