package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.helidon.http.Status;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The HTTP answers to an upgrade request.
final class HandshakeResponses {
  private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  private static final Pattern KEY = Pattern.compile("[A-Za-z0-9+/]{22}==");

  private HandshakeResponses() {}

  /// Returns the value for `Sec-WebSocket-Accept`, or refuses an invalid handshake.
  static String acceptKey(Handshake handshake) throws Refusal {
    if (!"13".equals(handshake.header("Sec-WebSocket-Version"))) {
      throw new Refusal(426, "Sec-WebSocket-Version must be 13");
    }
    String key = handshake.header("Sec-WebSocket-Key");
    if (key == null || !KEY.matcher(key).matches()) {
      throw new Refusal(400, "Sec-WebSocket-Key must be 16 bytes in base64");
    }
    try {
      byte[] hash = MessageDigest.getInstance("SHA-1").digest((key + KEY_SUFFIX).getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-1", e);
    }
  }

  static ByteBuffer switching(String acceptKey, @Nullable String subprotocol) {
    var headers = new LinkedHashMap<String, String>();
    headers.put("Upgrade", "websocket");
    headers.put("Connection", "Upgrade");
    headers.put("Sec-WebSocket-Accept", acceptKey);
    if (subprotocol != null) {
      headers.put("Sec-WebSocket-Protocol", subprotocol);
    }
    return answer(101, headers, new byte[0]);
  }

  static ByteBuffer refused(Refusal refusal) {
    byte[] body = refusal.jsonBody().getBytes(UTF_8);
    var headers = new LinkedHashMap<>(refusal.headers());
    headers.put("Content-Type", "application/json");
    headers.put("Content-Length", Integer.toString(body.length));
    headers.put("Connection", "close");
    return answer(refusal.status(), headers, body);
  }

  private static ByteBuffer answer(int status, Map<String, String> headers, byte[] body) {
    var head = new StringBuilder("HTTP/1.1 ");
    head.append(status).append(' ').append(Status.create(status).reasonPhrase()).append("\r\n");
    headers.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
    byte[] headBytes = head.append("\r\n").toString().getBytes(ISO_8859_1);
    return ByteBuffer.allocate(headBytes.length + body.length).put(headBytes).put(body).flip();
  }
}
