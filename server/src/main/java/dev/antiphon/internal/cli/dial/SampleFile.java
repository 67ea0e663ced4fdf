package dev.antiphon.internal.cli.dial;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/// Gathers samples in a temporary file, since half an hour of them is 86 MB. One thread uses it.
public final class SampleFile implements PcmSink, AutoCloseable {
  private final FileChannel file;
  private int count;

  public SampleFile() throws IOException {
    file = FileChannel.open(Files.createTempFile("antiphon", ".pcm"), READ, WRITE, DELETE_ON_CLOSE);
  }

  @Override
  public void accept(short[] samples, int offset, int length) {
    try {
      for (var bytes = ByteBuffer.wrap(Pcm.toBytes(samples, offset, length));
          bytes.hasRemaining(); ) {
        file.write(bytes, 2L * count + bytes.position());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write a temporary file: " + e.getMessage(), e);
    }
    count += length;
  }

  int count() {
    return count;
  }

  void dropLast(int samples) {
    count -= samples;
  }

  /// The samples so far, which stay readable after closing.
  public ShortBuffer samples() throws IOException {
    return file.map(FileChannel.MapMode.READ_ONLY, 0, 2L * count)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asShortBuffer();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
