package dev.antiphon.providers.internal.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/// The lines of an event stream. Each is decoded whole, so a read may end inside a character.
final class LineReader {
  private static final int MAX_LINE_BYTES = 1 << 20;

  private final ApiRequest request;
  private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
  private byte @Nullable [] bytes = new byte[0];
  private int position;

  LineReader(ApiRequest request) {
    this.request = request;
  }

  /// The next line that is not empty, or null at the end.
  @Nullable String next() throws InterruptedException {
    while (bytes != null) {
      int start = position;
      while (position < bytes.length && bytes[position] != '\n' && bytes[position] != '\r') {
        position++;
      }
      int length = position - start;
      if (partial.size() + length > MAX_LINE_BYTES) {
        throw request.tooLarge("a line of more than 1 MiB");
      }
      if (position == bytes.length) {
        partial.write(bytes, start, length);
        bytes = request.read();
        position = 0;
        continue;
      }
      position++;
      if (partial.size() > 0) {
        partial.write(bytes, start, length);
        break;
      }
      if (length > 0) {
        return new String(bytes, start, length, UTF_8);
      }
    }
    String line = partial.size() == 0 ? null : partial.toString(UTF_8);
    partial.reset();
    return line;
  }
}
