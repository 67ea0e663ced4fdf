package dev.antiphon.providers.testing.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;

/// Stands in front of a plain simulator, as a vendor's gateway stands in front of its models. It
/// answers `OPTIONS` itself, and carries no WebSocket.
///
/// ```java
/// try (var openAi = new OpenAiSimulator();
///     var gateway = new TlsGateway(openAi.baseUrl(), Transport.HOSTED)) {
///   var chat = new OpenAiChat(OpenAiEndpoint.of(gateway.baseUrl(), "m"));
/// }
/// ```
///
/// While it is open, the process trusts the [LoopbackCertificate] and no other.
public final class TlsGateway implements AutoCloseable {
  private static final Set<String> NOT_FORWARDED =
      Set.of("connection", "content-length", "host", "transfer-encoding");

  private final URI target;
  private final SSLContext formerTrust = SSLContext.getDefault();
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .executor(Thread::startVirtualThread)
          .build();
  private final SimulatorServer server;

  public TlsGateway(String plainBaseUrl, Transport transport) throws Exception {
    target = URI.create(plainBaseUrl);
    server = new SimulatorServer(0, transport, this::forward);
    SSLContext.setDefault(LoopbackCertificate.get().context());
  }

  public String baseUrl() {
    return server.origin() + target.getRawPath();
  }

  public SimulatorServer server() {
    return server;
  }

  @Override
  public void close() throws IOException {
    SSLContext.setDefault(formerTrust);
    client.shutdownNow();
    server.close();
  }

  private void forward(SimulatorRequest request, SimulatorResponse response)
      throws IOException, InterruptedException {
    if (request.method.equals("OPTIONS")) {
      response.begin(204, Map.of());
      response.write(new byte[0], true);
      return;
    }
    HttpRequest.Builder onward =
        HttpRequest.newBuilder(target.resolve(request.path))
            .method(request.method, HttpRequest.BodyPublishers.ofByteArray(request.body));
    forwarded(request.headers).forEach(onward::header);
    var answer = client.send(onward.build(), HttpResponse.BodyHandlers.ofInputStream());
    try (InputStream body = answer.body()) {
      var headers = new HashMap<String, String>();
      answer.headers().map().forEach((name, values) -> headers.put(name, values.getFirst()));
      response.begin(answer.statusCode(), forwarded(headers));
      byte[] buffer = new byte[16 << 10];
      for (int count = 0; count >= 0; count = body.read(buffer)) {
        response.write(Arrays.copyOf(buffer, count), false);
      }
      response.write(new byte[0], true);
    }
  }

  private static Map<String, String> forwarded(Map<String, String> headers) {
    var kept = new HashMap<>(headers);
    kept.keySet().removeAll(NOT_FORWARDED);
    return kept;
  }
}
