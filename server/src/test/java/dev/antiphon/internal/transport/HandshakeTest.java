package dev.antiphon.internal.transport;

import static dev.antiphon.testing.RawSocketClient.FIN;
import static dev.antiphon.testing.RawSocketClient.TEXT;
import static dev.antiphon.testing.RawSocketClient.upgradeRequest;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RawSocketClient.Answer;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputFilter;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeTest {
  private final Probe probe = new Probe();

  @Test
  void theEndpointSeesTheRequestAndChoosesTheSubprotocol() throws Exception {
    var seen = new AtomicReference<Handshake>();
    SocketEndpoint endpoint =
        handshake -> {
          seen.set(handshake);
          return new AcceptedUpgrade("two", 100, probe);
        };
    try (var server = Probe.serve(endpoint, Probe.PATIENT);
        var client = RawSocketClient.connect(server.port())) {
      Answer answer =
          client.upgrade(
              "/call?name=%E4%BD%A0+a%26b&flag&name=second",
              "Origin: https://elsewhere.example",
              "Sec-WebSocket-Protocol: one, two",
              "Sec-WebSocket-Protocol: three",
              "Sec-WebSocket-Extensions: permessage-deflate");

      assertThat(answer.status()).isEqualTo(101);
      assertThat(answer.headers())
          .containsEntry("Sec-WebSocket-Accept", "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
          .containsEntry("Sec-WebSocket-Protocol", "two")
          .doesNotContainKey("Sec-WebSocket-Extensions");
      assertThat(seen.get().path()).isEqualTo("/call");
      assertThat(seen.get().query()).isEqualTo(Map.of("name", "你 a&b", "flag", ""));
      assertThat(seen.get().header("oRiGiN")).isEqualTo("https://elsewhere.example");
      assertThat(seen.get().header("Authorization")).isNull();
      assertThat(seen.get().subprotocols()).containsExactly("one", "two", "three");
    }
  }

  @Test
  void aRefusalBecomesItsAnswer() throws Exception {
    SocketEndpoint full =
        _ -> {
          throw new Refusal(503, "满");
        };
    try (var server = Probe.serve(full, Probe.PATIENT);
        var client = RawSocketClient.connect(server.port())) {
      Answer answer = client.upgrade("/call");

      assertThat(answer.status()).isEqualTo(503);
      assertThat(answer.body()).isEqualTo("{\"error\":{\"message\":\"满\"}}");
      assertThat(answer.headers())
          .containsEntry("Retry-After", "1")
          .containsEntry("Content-Type", "application/json");
      assertThat(client.readToEnd()).isZero();
    }
  }

  @Test
  void anEndpointsFailureIsNotShownToTheClient() throws Exception {
    SocketEndpoint broken =
        _ -> {
          throw new IllegalStateException("secret");
        };
    try (var log = new CapturedLog();
        var server = Probe.serve(broken, Probe.PATIENT);
        var client = RawSocketClient.connect(server.port())) {
      Answer answer = client.upgrade("/call");

      assertThat(answer.status()).isEqualTo(500);
      assertThat(answer.body()).doesNotContain("secret");
      assertThat(log.lines).containsExactly("A socket endpoint failed: secret");
    }
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Upgrade: websocket | Upgrade: WebSocket | 101 | ''
          Upgrade: websocket | Accept: text/html  | 426 | takes WebSocket connections
          Version: 13        | Version: 8         | 426 | must be 13
          Key: dGhl          | Key: short         | 400 | Sec-WebSocket-Key
          GET /call          | GET /other         | 404 | ''
          GET /call          | GET /call?a=%zz    | 400 | ''
          GET /call          | POST /call         | 404 | ''
          """)
  void answersAnAlteredRequest(String usual, String altered, int status, String explanation)
      throws Exception {
    try (var server = probe.serve(Probe.PATIENT);
        var client = RawSocketClient.connect(server.port())) {
      Answer answer = client.request(upgradeRequest("/call").replace(usual, altered));

      assertThat(answer.status()).isEqualTo(status);
      assertThat(answer.body()).contains(explanation);
    }
  }

  @Test
  void aFrameSentWithTheRequestIsNotLost() throws Exception {
    try (var server = probe.serve(Probe.PATIENT);
        var client = RawSocketClient.connect(server.port())) {
      var both = new ByteArrayOutputStream();
      both.writeBytes(upgradeRequest("/call").getBytes(UTF_8));
      both.writeBytes(RawSocketClient.frame(FIN | TEXT, "early".getBytes(UTF_8)));
      client.write(both.toByteArray());

      probe.expect("text early");
    }
  }

  @Test
  void servesRoutesQuietlyAndLeavesTheJvmAlone() throws Exception {
    try (var log = new CapturedLog()) {
      try (var server =
              SocketServer.start(
                  "localhost",
                  0,
                  Map.of(),
                  routes -> routes.get("/", (_, reply) -> reply.send("hi")));
          var client = RawSocketClient.connect(server.port())) {
        assertThat(client.request("GET / HTTP/1.1\r\nHost: a\r\n\r\n").body()).isEqualTo("hi");
      }
      assertThat(log.lines).isEmpty();
      assertThat(ObjectInputFilter.Config.getSerialFilter()).isNull();
    }
  }

  @Test
  void anAddressThatCannotBeHadIsNamedAndNothingIsLogged() {
    try (var first = probe.serve(Probe.PATIENT);
        var log = new CapturedLog()) {
      assertThatThrownBy(() -> SocketServer.start("127.0.0.1", first.port(), Map.of(), _ -> {}))
          .hasMessageStartingWith("Cannot listen on 127.0.0.1:" + first.port() + ": Address");
      // A malformed literal, so that no name server is asked.
      assertThatThrownBy(() -> SocketServer.start("[nowhere]", 80, Map.of(), _ -> {}))
          .hasMessage("Cannot listen on [nowhere]:80: no such host");
      assertThat(log.lines).isEmpty();
    }
  }
}
