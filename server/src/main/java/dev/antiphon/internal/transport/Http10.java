package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.helidon.common.buffers.DataReader;
import java.util.ArrayDeque;
import java.util.List;

/// Rewrites an HTTP/1.0 request, which load balancers' probes send and Helidon refuses, as the one
/// request of an HTTP/1.1 connection.
final class Http10 {
  private static final String VERSION = " HTTP/1.0";

  private Http10() {}

  /// Waits for the first line, and returns the reader that Helidon should parse.
  static DataReader toHttp11(DataReader input, int maxLineBytes) {
    int length = input.findNewLine(maxLineBytes);
    if (!input.getBuffer(length).readString(length, US_ASCII).endsWith(VERSION)) {
      return input;
    }
    var head = new StringBuilder(input.readLine().substring(0, length - VERSION.length()));
    head.append(" HTTP/1.1\r\nConnection: close\r\n");
    boolean hasHost = false;
    for (String line = input.readLine(); !line.isEmpty(); line = input.readLine()) {
      hasHost |= isHeader(line, "Host:");
      if (!isHeader(line, "Connection:")) {
        head.append(line).append("\r\n");
      }
    }
    // Not a loopback name, which a server without keys would trust.
    head.append(hasHost ? "\r\n" : "Host: unknown.invalid\r\n\r\n");
    var unread = new ArrayDeque<>(List.of(head.toString().getBytes(US_ASCII)));
    return DataReader.create(
        () -> unread.isEmpty() ? input.readBuffer().readBytes() : unread.remove());
  }

  private static boolean isHeader(String line, String name) {
    return line.regionMatches(true, 0, name, 0, name.length());
  }
}
