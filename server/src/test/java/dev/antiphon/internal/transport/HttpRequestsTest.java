package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RawSocketClient.Answer;
import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Plain requests, as anyone may send them.
class HttpRequestsTest {
  private static final String POST = "POST /echo HTTP/1.1\r\nHost: x\r\n";
  private static final String CHUNKED = POST + "Transfer-Encoding: chunked\r\n\r\n";

  private final CapturedLog log = new CapturedLog();
  private final SocketServer server =
      SocketServer.start(
          "127.0.0.1",
          0,
          Map.of("/call", _ -> new AcceptedUpgrade(null, 100, new Probe())),
          routes ->
              routes.any(
                  "/echo",
                  (request, response) -> {
                    Handshake.of(request);
                    response.send("got " + new String(Bodies.read(request), UTF_8));
                  }),
          Probe.PATIENT,
          null);

  @AfterEach
  void stop() {
    try (log) {
      server.close();
      assertThat(log.lines).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Host: x\r\n", "Connection: keep-alive\r\nUser-Agent: probe\r\n"})
  void aProbeInHttp10IsAnswered(String headers) throws Exception {
    try (var client = RawSocketClient.connect(server.port())) {
      client.write("GET /echo HTTP/1.0\r\n".getBytes(UTF_8));
      Answer answer = client.request(headers + "\r\n");

      assertThat(answer.status()).isEqualTo(200);
      assertThat(answer.body()).isEqualTo("got ");
      assertThat(client.readToEnd()).isZero();
    }
  }

  @Test
  void aBodyInHttp10ArrivesWhole() throws Exception {
    try (var client = RawSocketClient.connect(server.port())) {
      client.write("POST /echo HTTP/1.0\r\nContent-Length: 4\r\n\r\né\r\n".getBytes(UTF_8));
      Answer answer = client.readAnswer();

      assertThat(answer.body()).isEqualTo("got é\r\n");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        POST + "Content-Length: 100\r\n\r\nhalf",
        POST + "Content-Length: -1\r\n\r\n",
        POST + "Content-Type: ;;=\r\nContent-Length: 1\r\n\r\n",
        CHUNKED + "10\r\nhalf",
        CHUNKED + "zz\r\n",
        CHUNKED + "4\nlone\n0\n\n",
        CHUNKED + "1\r\na\r\n7fffffff\r\n",
        "GET /ec%zzho?a=%zz HTTP/1.1\r\nHost: x\r\n\r\n",
        "GET /echo HTTP/1.1\r\nHost: x\nLone: feed\r\n\r\n",
        "GET /echo HTTP/1.0\r\nHost: x\nLone: feed\r\n\r\n",
        "GET /echo HTTP/1.1\r\nHost: [\r\n\r\n",
        "G\u0001T /echo HTTP/1.1\r\nHost: x\r\n\r\n",
        "GET /call?a=%zz HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\n\r\n",
        "\u0016\u0003\u0001 \r\n"
      })
  void aBrokenRequestIsNoErrorOfTheServer(String request) throws Exception {
    try (var client = new java.net.Socket(InetAddress.getLoopbackAddress(), server.port())) {
      client.setSoTimeout(60_000);
      client.getOutputStream().write(request.getBytes(UTF_8));
      client.shutdownOutput();

      assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
          .matches("(?s)|HTTP/1.1 4.*");
    }
  }

  @Test
  void aChunkSizeThatNeverEndsIsDropped() throws Exception {
    try (var client = RawSocketClient.connect(server.port())) {
      client.write(CHUNKED.getBytes(UTF_8));
      byte[] digits = "0".repeat(1 << 20).getBytes(UTF_8);

      assertThatIOException()
          .isThrownBy(
              () -> {
                for (int i = 0; i < 64; i++) {
                  client.write(digits);
                }
              });
    }
  }

  @Test
  void oneConnectionCarriesManyLargeRequests() throws Exception {
    String body = "a".repeat(100_000);
    try (var client = RawSocketClient.connect(server.port())) {
      for (int i = 0; i < 12; i++) {
        assertThat(client.http("POST", "/echo", body).body()).isEqualTo("got " + body);
      }
    }
  }
}
