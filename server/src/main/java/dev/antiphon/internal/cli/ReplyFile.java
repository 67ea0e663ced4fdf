package dev.antiphon.internal.cli;

import dev.antiphon.internal.cli.dial.SpeechClip;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.Wav;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ShortBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/// The WAV file that `call` saves the replies in.
record ReplyFile(Path path) {
  private static final Pattern OTHER_TYPE =
      Pattern.compile("(?i)\\.(mp3|ogg|opus|flac|m4a|aac|webm|mp4)$");

  /// Why it could not be saved, found without touching it.
  Optional<String> problem(List<Path> recordings) throws IOException {
    Path folder = path.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(path)) {
      return because("it is a folder");
    }
    if (!Files.isDirectory(folder)) {
      return because("its folder does not exist");
    }
    if (!Files.isWritable(Files.exists(path) ? path : folder)) {
      return because("permission denied");
    }
    for (Path recording : recordings) {
      if (Files.exists(path) && Files.exists(recording) && Files.isSameFile(path, recording)) {
        return because("it is one of the recordings to play");
      }
    }
    return OTHER_TYPE.matcher(path.toString()).find()
        ? because("replies are saved as WAV, so end the name with .wav")
        : Optional.empty();
  }

  private Optional<String> because(String cause) {
    return Optional.of("Cannot write " + path + ": " + cause);
  }

  void save(ShortBuffer samples) throws IOException {
    try (OutputStream out = Files.newOutputStream(path)) {
      out.write(Wav.header(samples.remaining(), SpeechClip.RATE));
      for (short[] second = new short[SpeechClip.RATE]; samples.hasRemaining(); ) {
        int count = Math.min(second.length, samples.remaining());
        samples.get(second, 0, count);
        out.write(Pcm.toBytes(second, 0, count));
      }
    } catch (IOException e) {
      throw new IOException(because(e.toString()).orElseThrow(), e);
    }
  }
}
