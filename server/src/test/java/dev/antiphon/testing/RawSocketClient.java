package dev.antiphon.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// A WebSocket client for loopback that does only what it is told: it reads nothing, answers no
/// ping and returns no close frame by itself. It shares no code with the server's framing, and
/// fails on a frame that a strict client would refuse.
public final class RawSocketClient implements AutoCloseable {
  public static final int FIN = 0x80;
  public static final int CONTINUATION = 0;
  public static final int TEXT = 1;
  public static final int BINARY = 2;
  public static final int CLOSE = 8;
  public static final int PING = 9;
  public static final int PONG = 10;

  private static final int DEADLINE_MILLIS = 60_000;
  private static final byte[] MASK = {0x37, (byte) 0xFA, 0x21, (byte) 0x9D};

  /// An HTTP answer. Header names match in any case.
  public record Answer(int status, Map<String, String> headers, String body) {}

  @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
  public record Frame(int opcode, byte[] payload) {
    public String text() {
      return new String(payload, UTF_8);
    }

    public int closeCode() {
      assertThat(opcode).as("opcode").isEqualTo(CLOSE);
      return ByteBuffer.wrap(payload).getChar();
    }

    public String closeReason() {
      return new String(payload, 2, payload.length - 2, UTF_8);
    }
  }

  private final Socket socket;
  private final DataInputStream in;

  /// Wraps a connected socket, such as one with TLS, and sends nothing yet.
  public RawSocketClient(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(DEADLINE_MILLIS);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /// Connects and sends nothing. The receive buffer is small, so that not reading is soon felt.
  public static RawSocketClient connect(int port) throws IOException {
    var socket = new Socket();
    socket.setReceiveBufferSize(16 * 1024);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), DEADLINE_MILLIS);
    return new RawSocketClient(socket);
  }

  /// Connects and upgrades, or fails. Headers are whole lines, such as `Origin: null`.
  public static RawSocketClient open(int port, String target, String... headers)
      throws IOException {
    RawSocketClient client = connect(port);
    Answer answer = client.upgrade(target, headers);
    assertThat(answer.status()).as(answer.body()).isEqualTo(101);
    return client;
  }

  /// An upgrade request with the sample key of RFC 6455.
  public static String upgradeRequest(String target, String... headers) {
    var lines = new ArrayList<String>();
    lines.add("GET " + target + " HTTP/1.1");
    lines.add("Host: localhost");
    lines.add("Upgrade: websocket");
    lines.add("Connection: Upgrade");
    lines.add("Sec-WebSocket-Version: 13");
    lines.add("Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==");
    lines.addAll(List.of(headers));
    return String.join("\r\n", lines) + "\r\n\r\n";
  }

  /// A masked frame's header, which may claim any length.
  public static byte[] header(int firstByte, long length) {
    ByteBuffer header = ByteBuffer.allocate(14).put((byte) firstByte);
    if (length >= 0 && length < 126) {
      header.put((byte) (0x80 | length));
    } else if (length >= 0 && length < 65_536) {
      header.put((byte) 0xFE).putShort((short) length);
    } else {
      header.put((byte) 0xFF).putLong(length);
    }
    return Arrays.copyOf(header.put(MASK).array(), header.position());
  }

  public static byte[] frame(int firstByte, byte[] payload) {
    byte[] header = header(firstByte, payload.length);
    byte[] frame = Arrays.copyOf(header, header.length + payload.length);
    for (int i = 0; i < payload.length; i++) {
      frame[header.length + i] = (byte) (payload[i] ^ MASK[i % 4]);
    }
    return frame;
  }

  public Answer upgrade(String target, String... headers) throws IOException {
    return request(upgradeRequest(target, headers));
  }

  public Answer request(String request) throws IOException {
    write(request.getBytes(ISO_8859_1));
    return readAnswer();
  }

  /// A plain request, to `localhost` unless the headers name a host.
  public Answer http(String method, String target, String body, String... headers)
      throws IOException {
    var lines = new ArrayList<>(List.of(headers));
    if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
      lines.add("Host: localhost");
    }
    byte[] bytes = body.getBytes(UTF_8);
    lines.add("Content-Length: " + bytes.length);
    lines.addFirst(method + " " + target + " HTTP/1.1");
    write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(ISO_8859_1));
    write(bytes);
    return readAnswer(!method.equals("HEAD"));
  }

  /// The same, on a connection of its own.
  public static Answer http(int port, String method, String target, String body, String... headers)
      throws IOException {
    try (var client = connect(port)) {
      return client.http(method, target, body, headers);
    }
  }

  /// The answer to an upgrade, on a connection that is then dropped.
  public static Answer tryUpgrade(int port, String target, String... headers) throws IOException {
    try (var client = connect(port)) {
      return client.upgrade(target, headers);
    }
  }

  public Answer readAnswer() throws IOException {
    return readAnswer(true);
  }

  private Answer readAnswer(boolean hasBody) throws IOException {
    int status = Integer.parseInt(readLine().substring(9, 12));
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] parts = line.split(":", 2);
      headers.put(parts[0], parts[1].strip());
    }
    int length = hasBody ? Integer.parseInt(headers.getOrDefault("Content-Length", "0")) : 0;
    byte[] body = in.readNBytes(length);
    return new Answer(status, headers, new String(body, UTF_8));
  }

  public void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  public void send(int firstByte, byte[] payload) throws IOException {
    write(frame(firstByte, payload));
  }

  public void sendText(String text) throws IOException {
    send(FIN | TEXT, text.getBytes(UTF_8));
  }

  public void sendBinary(byte[] bytes) throws IOException {
    send(FIN | BINARY, bytes);
  }

  public void sendClose(int code) throws IOException {
    send(FIN | CLOSE, ByteBuffer.allocate(2).putShort((short) code).array());
  }

  /// The next frame of any kind.
  public Frame readFrame() throws IOException {
    int first = in.readUnsignedByte();
    int second = in.readUnsignedByte();
    assertThat(first & 0xF0).as("final and reserved bits").isEqualTo(FIN);
    assertThat(second).as("an unmasked length").isLessThan(128);
    long length = second == 126 ? in.readUnsignedShort() : second == 127 ? in.readLong() : second;
    assertThat(second)
        .as("the shortest form of the length")
        .isEqualTo(length < 126 ? (int) length : length < 65_536 ? 126 : 127);
    int opcode = first & 0x0F;
    assertThat(opcode < CLOSE || length < 126).as("a control frame is short").isTrue();
    byte[] payload = new byte[Math.toIntExact(length)];
    in.readFully(payload);
    return new Frame(opcode, payload);
  }

  /// The next frame that is not a ping. Pings go unanswered.
  public Frame read() throws IOException {
    Frame frame = readFrame();
    while (frame.opcode() == PING) {
      frame = readFrame();
    }
    return frame;
  }

  /// Reads until the server ends the connection, and says how many bytes came first.
  public long readToEnd() throws IOException {
    long count = 0;
    try {
      while (in.read() >= 0) {
        count++;
      }
    } catch (SocketException _) {
      // A reset ends it too.
    }
    return count;
  }

  /// Sends a FIN, with no close frame.
  public void shutdownOutput() throws IOException {
    socket.shutdownOutput();
  }

  /// Vanishes with a TCP reset.
  public void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private String readLine() throws IOException {
    var line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The answer ended after: " + line);
      }
      line.append((char) next);
    }
    return line.toString().stripTrailing();
  }
}
