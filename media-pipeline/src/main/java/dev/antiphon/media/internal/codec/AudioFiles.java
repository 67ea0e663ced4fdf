package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/// Reads recordings as people save them: WAV, MP3 and Ogg Opus, known by content and not by name.
public final class AudioFiles {
  public static final int MAX_MINUTES = 30;
  public static final long MAX_BYTES = 1L << 30;

  private static final String ACCEPTED = "; use WAV, MP3 or Ogg Opus";
  private static final int HEAD_BYTES = 512;

  private AudioFiles() {}

  /// The whole recording, in mono at `outRate`.
  ///
  /// @throws BadAudioException if it is of another type, damaged, empty or past a limit. The
  ///   message begins with the file's path.
  public static short[] read(Path file, int outRate) throws IOException {
    try {
      if (Files.isDirectory(file)) {
        throw new BadAudioException("This is a folder" + ACCEPTED);
      }
      checkSize(Files.size(file));
      try (var in = new BufferedInputStream(Files.newInputStream(file))) {
        return decode(in, outRate);
      }
    } catch (BadAudioException e) {
      throw new BadAudioException(file + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while reading " + file);
    }
  }

  private static short[] decode(InputStream in, int outRate)
      throws IOException, InterruptedException {
    byte[] bytes = in.readNBytes(HEAD_BYTES);
    if (bytes.length == 0) {
      throw new BadAudioException("The file is empty");
    }
    if (Bytes.has(bytes, 0, bytes.length, "ID3")) { // Any type may hide behind this tag.
      bytes = afterTag(bytes, in);
    }
    Optional<String> type = bytes.length == 0 ? Optional.empty() : typeOf(bytes);
    var recording = new Recording(MAX_MINUTES * 60 * outRate);
    try (var decoder = AudioDecoder.open(AudioFormat.of(encoding(type)), outRate)) {
      for (long total = 0; bytes.length > 0; bytes = in.readNBytes(1 << 16)) {
        total += bytes.length;
        checkSize(total); // A pipe has no size to check beforehand.
        decoder.decode(bytes, 0, bytes.length, recording);
      }
      decoder.finish(recording);
    } catch (BadAudioException e) {
      throw type.isEmpty() && recording.count == 0
          ? new BadAudioException("The file is not audio of a known type" + ACCEPTED, e)
          : e;
    }
    if (recording.count == 0) {
      throw new BadAudioException("The file holds no audio");
    }
    return Arrays.copyOf(recording.samples, recording.count);
  }

  private static Optional<String> typeOf(byte[] head) {
    return FileTypes.name(head, head.length);
  }

  /// The head of what follows the tag.
  private static byte[] afterTag(byte[] head, InputStream in) throws IOException {
    long tag = Mp3Tags.length(head, 0, head.length);
    var rest = new ByteArrayOutputStream();
    if (tag < head.length) {
      rest.write(head, (int) tag, head.length - (int) tag);
    }
    for (long left = tag - head.length; left > 0; left -= 1 << 16) {
      in.readNBytes((int) Math.min(left, 1 << 16)); // A pipe cannot skip.
    }
    rest.write(in.readNBytes(HEAD_BYTES));
    return rest.toByteArray();
  }

  /// A file of no known type may be an MP3 that begins with padding or in the middle of a frame.
  private static AudioFormat.Encoding encoding(Optional<String> type) {
    return switch (type.orElse(FileTypes.MP3)) {
      case FileTypes.WAV -> AudioFormat.Encoding.WAV;
      case FileTypes.OGG -> AudioFormat.Encoding.OGG_OPUS;
      case FileTypes.MP3 -> AudioFormat.Encoding.MP3;
      default -> throw new BadAudioException("The file is " + type.orElseThrow() + ACCEPTED);
    };
  }

  private static void checkSize(long bytes) {
    if (bytes > MAX_BYTES) {
      throw new BadAudioException("The file is larger than the limit of 1 GiB");
    }
  }

  private static final class Recording implements PcmSink {
    private final int limit;
    private short[] samples = new short[1 << 16];
    private int count;

    Recording(int limit) {
      this.limit = limit;
    }

    @Override
    public void accept(short[] more, int offset, int length) {
      if (count + length > limit) {
        throw new BadAudioException(
            "The recording is longer than the limit of " + MAX_MINUTES + " minutes");
      }
      if (count + length > samples.length) {
        samples = Arrays.copyOf(samples, Math.min(limit, 2 * (count + length)));
      }
      System.arraycopy(more, offset, samples, count, length);
      count += length;
    }
  }
}
