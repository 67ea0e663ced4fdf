package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.helidon.common.buffers.DataReader;
import io.helidon.http.BadRequestException;
import io.helidon.http.Method;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.io.IOException;

/// The bodies of plain HTTP requests and their answers.
public final class Bodies {
  /// Small, because a webhook's body is read before its sender is known.
  static final int MAX_BYTES = 128 * 1024;

  private Bodies() {}

  public static byte[] read(ServerRequest request) throws IOException, Refusal {
    if (!request.content().hasEntity()) {
      return new byte[0];
    }
    byte[] body;
    try {
      body = request.content().inputStream().readNBytes(MAX_BYTES + 1);
    } catch (IllegalArgumentException
        | IllegalStateException
        | DataReader.IncorrectNewLineException _) {
      throw new BadRequestException("The request's body is malformed");
    }
    if (body.length > MAX_BYTES) {
      throw new Refusal(413, "A request's body may have at most " + MAX_BYTES + " bytes.");
    }
    return body;
  }

  /// Sends the refusal with the headers set so far. A route only has to throw it.
  public static void refuse(ServerRequest request, ServerResponse response, Refusal refusal) {
    refusal.headers().forEach(response::header);
    response.status(refusal.status()).header("Content-Type", "application/json");
    send(request, response, refusal.jsonBody().getBytes(UTF_8));
  }

  public static void sendText(ServerRequest request, ServerResponse response, String line) {
    response.header("Content-Type", "text/plain; charset=utf-8");
    send(request, response, (line + "\n").getBytes(UTF_8));
  }

  /// Leaves the body out of the answer to a HEAD.
  public static void send(ServerRequest request, ServerResponse response, byte[] body) {
    if (Method.HEAD.equals(request.prologue().method())) {
      response.contentLength(body.length);
      response.send();
    } else {
      response.send(body);
    }
  }
}
