package dev.antiphon.providers.testing.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Map;

/// Serves HTTP/1.1 requests one after another, each with a chunked answer.
final class Http1ServerConnection implements SimulatorResponse {
  private final Socket socket;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private boolean hasBody;

  Http1ServerConnection(Socket socket) {
    this.socket = socket;
  }

  /// Ends by throwing, when the client goes.
  void serve(SimulatorServer.Handler handler) throws IOException, InterruptedException {
    var in = new BufferedInputStream(socket.getInputStream());
    while (true) {
      handler.handle(SimulatorRequest.readHttp1(in), this);
    }
  }

  @Override
  public void begin(int status, Map<String, String> headers) {
    hasBody = status != 204;
    add("HTTP/1.1 " + status + " \r\n");
    headers.forEach((name, value) -> add(name + ": " + value + "\r\n"));
    add(hasBody ? "transfer-encoding: chunked\r\n\r\n" : "\r\n");
  }

  @Override
  public void write(byte[] bytes, boolean last) throws IOException {
    if (bytes.length > 0) {
      add(Integer.toHexString(bytes.length) + "\r\n");
      unsent.writeBytes(bytes);
      add("\r\n");
    }
    if (last && hasBody) {
      add("0\r\n\r\n");
    }
    unsent.writeTo(socket.getOutputStream());
    unsent.reset();
  }

  private void add(String text) {
    unsent.writeBytes(text.getBytes(ISO_8859_1));
  }
}
