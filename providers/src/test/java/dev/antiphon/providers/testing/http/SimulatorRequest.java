package dev.antiphon.providers.testing.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/// One whole request to a [SimulatorServer].
public final class SimulatorRequest {
  static final int MAX_BODY = 25 << 20;

  private static final int MAX_LINE = 8 << 10;
  private static final int MAX_HEADERS = 100;

  public final String method;
  public final String path;
  public final byte[] body;

  /// By lower-case name.
  final Map<String, String> headers;

  SimulatorRequest(String method, String path, Map<String, String> headers, byte[] body) {
    this.method = method;
    this.path = path;
    this.headers = headers;
    this.body = body;
  }

  /// @throws EOFException if the client has gone
  /// @throws ProtocolException if it is malformed
  static SimulatorRequest readHttp1(InputStream in) throws IOException {
    String[] first = line(in).split(" ", -1);
    require(first.length == 3 && first[2].equals("HTTP/1.1"), "the request is not HTTP/1.1");
    var headers = new TreeMap<String, String>();
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      int colon = line.indexOf(':');
      require(colon > 0 && headers.size() < MAX_HEADERS, "the headers are malformed");
      headers.put(
          line.substring(0, colon).toLowerCase(Locale.ROOT), line.substring(colon + 1).strip());
    }
    byte[] body =
        "chunked".equalsIgnoreCase(headers.get("transfer-encoding"))
            ? chunks(in)
            : bytes(in, headers.getOrDefault("content-length", "0"), 10);
    return new SimulatorRequest(first[0], first[1], headers, body);
  }

  public static void require(boolean condition, String otherwise) throws ProtocolException {
    if (!condition) {
      throw new ProtocolException(otherwise);
    }
  }

  /// By its lower-case name, and empty if absent.
  public String header(String name) {
    return headers.getOrDefault(name, "");
  }

  private static byte[] chunks(InputStream in) throws IOException {
    var body = new ByteArrayOutputStream();
    byte[] chunk;
    do {
      chunk = bytes(in, line(in), 16);
      body.writeBytes(chunk);
      require(line(in).isEmpty() && body.size() <= MAX_BODY, "a chunk is malformed");
    } while (chunk.length > 0);
    return body.toByteArray();
  }

  private static byte[] bytes(InputStream in, String count, int radix) throws IOException {
    int length;
    try {
      length = Integer.parseInt(count, radix);
    } catch (NumberFormatException _) {
      throw new ProtocolException("a length is not a number");
    }
    require(length >= 0 && length <= MAX_BODY, "the body is over 25 MB");
    byte[] bytes = new byte[length];
    if (in.readNBytes(bytes, 0, length) < length) {
      throw new EOFException();
    }
    return bytes;
  }

  private static String line(InputStream in) throws IOException {
    var line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      require(line.size() < MAX_LINE, "a line is too long");
      line.write(next);
    }
    return line.toString(ISO_8859_1).stripTrailing();
  }
}
