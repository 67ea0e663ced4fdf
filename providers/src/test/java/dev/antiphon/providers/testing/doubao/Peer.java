package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Collections;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;

/// The server's end of one socket: just enough HTTP/1.1 and WebSocket.
///
/// One thread reads; any may write. A write to a dead socket is dropped, and the reader finds out.
public final class Peer {
  static final int MAX_MESSAGE = 1 << 20;
  public static final int TEXT = 1;
  public static final int BINARY = 2;
  public static final int CLOSE = 8;

  private static final int PING = 9;
  private static final int PONG = 10;

  @SuppressWarnings("ArrayRecordComponent")
  public record Message(int opcode, byte[] data) {}

  private final Socket socket;
  private final DataInputStream in;
  private final LongConsumer sendNanos;
  private final ReentrantLock writing = new ReentrantLock();
  private boolean closeSent;
  private volatile long sendingSince;

  public Peer(Socket socket, LongConsumer sendNanos) throws IOException {
    this.socket = socket;
    this.sendNanos = sendNanos;
    socket.setTcpNoDelay(true);
    // Megabytes of kernel buffer would hide a client that does not read.
    socket.setSendBufferSize(32 * 1024);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public Request readRequest() throws IOException {
    String[] start = readLine().split(" ", -1);
    require(start.length == 3 && start[2].equals("HTTP/1.1"), "not HTTP/1.1");
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] parts = line.split(":", 2);
      require(parts.length == 2 && headers.size() < 100, "bad headers");
      headers.merge(parts[0], parts[1].strip(), (first, second) -> first + "," + second);
    }
    String length = headers.getOrDefault("Content-Length", "0");
    require(length.matches("\\d{1,6}") && !headers.containsKey("Transfer-Encoding"), "bad length");
    var body = new byte[Integer.parseInt(length)];
    in.readFully(body);
    return new Request(start[0], start[1], Collections.unmodifiableMap(headers), body);
  }

  /// The next whole data message or close.
  public Message readMessage() throws IOException {
    var parts = new ByteArrayOutputStream(0);
    int opcode = 0;
    while (true) {
      int first = in.readUnsignedByte();
      int kind = first & 15;
      require((first & 0x70) == 0, "reserved WebSocket bits");
      byte[] data = readPayload(MAX_MESSAGE - parts.size());
      if (kind == CLOSE) {
        return new Message(CLOSE, data);
      } else if (kind == PING) {
        send(PONG, data);
      } else if (kind != PONG) {
        require(kind <= BINARY && (kind == 0) == (opcode != 0), "bad WebSocket fragment");
        opcode |= kind;
        parts.writeBytes(data);
        if (first >= 0x80) {
          return new Message(opcode, parts.toByteArray());
        }
      }
    }
  }

  public void upgrade(Request request, String logId) {
    String key = request.header("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    try {
      byte[] hash = MessageDigest.getInstance("SHA-1").digest(key.getBytes(ISO_8859_1));
      String accept = "Sec-WebSocket-Accept: " + Base64.getEncoder().encodeToString(hash);
      writeHead(101, logId, "Upgrade: websocket\r\nConnection: Upgrade\r\n" + accept);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /// A whole response, after which the connection is not used again.
  void respond(int status, String logId, JsonNode json) {
    byte[] body = json.toString().getBytes(UTF_8);
    writeHead(
        status,
        logId,
        "Content-Type: application/json\r\nConnection: close\r\nContent-Length: " + body.length);
    write(body);
  }

  public void writeHead(int status, String logId, String headers) {
    String head = "HTTP/1.1 %d \r\nX-Tt-Logid: %s\r\n%s\r\n\r\n".formatted(status, logId, headers);
    write(head.getBytes(ISO_8859_1));
  }

  /// An empty chunk ends the body.
  void writeChunk(String text) {
    write(
        (Integer.toHexString(text.getBytes(UTF_8).length) + "\r\n" + text + "\r\n")
            .getBytes(UTF_8));
  }

  public void send(int opcode, byte[] data) {
    int extra = data.length < 126 ? 0 : data.length <= 0xffff ? 2 : 8;
    var frame = ByteBuffer.allocate(2 + extra + data.length).put((byte) (0x80 | opcode));
    switch (extra) {
      case 0 -> frame.put((byte) data.length);
      case 2 -> frame.put((byte) 126).putShort((short) data.length);
      default -> frame.put((byte) 127).putLong(data.length);
    }
    writing.lock();
    try {
      if (!closeSent) {
        closeSent = opcode == CLOSE;
        write(frame.put(data).array());
      }
    } finally {
      writing.unlock();
    }
  }

  public void sendClose(int code, String reason) {
    byte[] text = reason.getBytes(UTF_8);
    send(CLOSE, ByteBuffer.allocate(2 + text.length).putShort((short) code).put(text).array());
  }

  /// How long the write in progress has taken so far.
  long blockedNanos() {
    long since = sendingSince;
    return since == 0 ? 0 : System.nanoTime() - since;
  }

  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void write(byte[] bytes) {
    writing.lock();
    try {
      sendingSince = System.nanoTime();
      socket.getOutputStream().write(bytes);
    } catch (IOException gone) {
      // The reader still has to see what the client sent before it left.
    } finally {
      sendNanos.accept(blockedNanos());
      sendingSince = 0;
      writing.unlock();
    }
  }

  private byte[] readPayload(int limit) throws IOException {
    int second = in.readUnsignedByte();
    require(second >= 0x80, "an unmasked WebSocket frame");
    long size =
        switch (second & 0x7f) {
          case 126 -> in.readUnsignedShort();
          case 127 -> in.readLong();
          default -> second & 0x7f;
        };
    require(size >= 0 && size <= limit, "single request size too large");
    int mask = in.readInt();
    var data = new byte[(int) size];
    in.readFully(data);
    for (int i = 0; i < data.length; i++) {
      data[i] ^= (byte) (mask >> (24 - 8 * (i & 3)));
    }
    return data;
  }

  private String readLine() throws IOException {
    var line = new StringBuilder();
    for (int next = in.readUnsignedByte(); next != '\n'; next = in.readUnsignedByte()) {
      require(line.length() < 8192, "a header is too long");
      line.append((char) next);
    }
    return line.toString().strip();
  }

  private static void require(boolean wellFormed, String problem) throws ProtocolException {
    if (!wellFormed) {
      throw new ProtocolException(problem);
    }
  }
}
