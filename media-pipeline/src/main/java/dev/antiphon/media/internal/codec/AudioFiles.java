package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/// Reads recordings as people save them, known by content and not by name. WAV, MP3 and Ogg Opus
/// are decoded here, and other types by [Ffmpeg].
public final class AudioFiles {
  public static final int MAX_MINUTES = 30;
  public static final long MAX_BYTES = 1L << 30;

  private static final int HEAD_BYTES = 512;
  private static final int BLOCK_BYTES = 1 << 16;

  private AudioFiles() {}

  /// A short recording, whole, as [#decode] gives it.
  public static short[] read(Path file, int outRate) throws IOException {
    var pcm = new ByteArrayOutputStream();
    decode(file, outRate, (samples, at, count) -> pcm.writeBytes(Pcm.toBytes(samples, at, count)));
    return Pcm.toSamples(pcm.toByteArray());
  }

  /// Emits the recording in mono at `outRate`.
  ///
  /// @throws BadAudioException if it is not audio, damaged, empty or past a limit. The message
  ///   begins with the file's path.
  public static void decode(Path file, int outRate, PcmSink out) throws IOException {
    decode(file, outRate, out, Ffmpeg.ON_PATH);
  }

  static void decode(Path file, int outRate, PcmSink out, Ffmpeg ffmpeg) throws IOException {
    var recording = new Limited(MAX_MINUTES * 60 * outRate, out);
    try {
      if (Files.isDirectory(file)) {
        throw new BadAudioException("This is a folder, not a recording");
      } else if (Files.isRegularFile(file)) {
        decodeFile(file, outRate, recording, ffmpeg);
      } else {
        decodePipe(file, outRate, recording, ffmpeg);
      }
      if (recording.count == 0) {
        throw new BadAudioException("The file holds no audio");
      }
    } catch (BadAudioException e) {
      throw new BadAudioException(file + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while reading " + file);
    }
  }

  /// A pipe can be read only once and in order, and an M4A's index is at its end.
  private static void decodePipe(Path pipe, int outRate, Limited out, Ffmpeg ffmpeg)
      throws IOException, InterruptedException {
    Path copy = Files.createTempFile("antiphon", null);
    try {
      try (ReadableByteChannel from = Channels.newChannel(Files.newInputStream(pipe));
          FileChannel to = FileChannel.open(copy, StandardOpenOption.WRITE)) {
        to.transferFrom(from, 0, MAX_BYTES + 1); // One more, so that the size check fails.
      }
      decodeFile(copy, outRate, out, ffmpeg);
    } finally {
      Files.delete(copy);
    }
  }

  private static void decodeFile(Path file, int outRate, Limited out, Ffmpeg ffmpeg)
      throws IOException, InterruptedException {
    try (FileChannel channel = FileChannel.open(file)) {
      if (channel.size() > MAX_BYTES) {
        throw new BadAudioException("The file is larger than the limit of 1 GiB");
      }
      InputStream in = Channels.newInputStream(channel);
      byte[] head = in.readNBytes(HEAD_BYTES);
      if (head.length == 0) {
        throw new BadAudioException("The file is empty");
      }
      if (ByteFields.has(head, 0, head.length, "ID3")) { // Any type may hide behind this tag.
        channel.position(Mp3Tags.length(head, 0, head.length));
        head = in.readNBytes(HEAD_BYTES);
      }
      Optional<String> type =
          head.length == 0 ? Optional.empty() : FileTypes.name(head, head.length);
      if (type.filter(FileTypes.TEXT::equals).isPresent()) {
        throw new BadAudioException("The file is text, not a recording");
      }
      try (var decoder = AudioDecoder.open(AudioFormat.of(encoding(type)), outRate)) {
        for (byte[] bytes = head; bytes.length > 0; bytes = in.readNBytes(BLOCK_BYTES)) {
          decoder.decode(bytes, 0, bytes.length, out);
        }
        decoder.finish(out);
      } catch (BadAudioException e) {
        if (out.count > 0) { // Damage, or too long.
          throw e;
        }
        String why = type.isEmpty() ? "The file is not audio of a known type" : e.getMessage();
        ffmpeg.decode(file, String.valueOf(why), outRate, out);
      }
    }
  }

  /// A file of no known type may be an MP3 that begins with padding or in the middle of a frame.
  private static AudioFormat.Encoding encoding(Optional<String> type) {
    return switch (type.orElse(FileTypes.MP3)) {
      case FileTypes.WAV -> AudioFormat.Encoding.WAV;
      case FileTypes.OGG -> AudioFormat.Encoding.OGG_OPUS;
      case FileTypes.MP3 -> AudioFormat.Encoding.MP3;
      default -> throw new BadAudioException("The file is " + type.orElseThrow());
    };
  }

  private static final class Limited implements PcmSink {
    private final int limit;
    private final PcmSink out;
    private int count;

    Limited(int limit, PcmSink out) {
      this.limit = limit;
      this.out = out;
    }

    @Override
    public void accept(short[] samples, int offset, int length) throws InterruptedException {
      count += length;
      if (count > limit) {
        throw new BadAudioException(
            "The recording is longer than the limit of " + MAX_MINUTES + " minutes");
      }
      out.accept(samples, offset, length);
    }
  }
}
