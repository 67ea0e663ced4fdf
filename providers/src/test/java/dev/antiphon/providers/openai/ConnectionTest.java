package dev.antiphon.providers.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What happens to the socket, seen from a bare server.
class ConnectionTest {
  private static final Prompt HI = Prompt.of(List.of(new Message.User("Hi")));
  private static final Chunk ROUTE = Chunk.route("a", Chunk.Role.USER, "", "");
  private static final int WAIT_MILLIS = 60_000;

  private final Scope scope = new Scope();
  private final RecordedReply reply = new RecordedReply();
  private ServerSocket server;
  private OpenAiEndpoint endpoint;

  @BeforeEach
  void listen() throws IOException {
    server = new ServerSocket(0, 8, InetAddress.ofLiteral("127.0.0.1"));
    server.setSoTimeout(WAIT_MILLIS);
    endpoint =
        OpenAiEndpoint.of("http://127.0.0.1:" + server.getLocalPort() + "/v1", "m")
            .withTimeout(Duration.ofHours(1));
  }

  @AfterEach
  void leavesNoThread() throws Exception {
    scope.close();
    server.close();
    assertThat(scope.awaitEnd(Duration.ofMillis(WAIT_MILLIS))).isTrue();
  }

  private Socket accept() throws IOException {
    Socket socket = server.accept();
    socket.setSoTimeout(WAIT_MILLIS);
    readRequest(socket);
    return socket;
  }

  private static void readRequest(Socket socket) throws IOException {
    var head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).isNotNegative();
      head.append((char) next);
    }
    Matcher length = Pattern.compile("(?i)content-length: (\\d+)").matcher(head);
    assertThat(length.find()).isTrue();
    socket.getInputStream().readNBytes(Integer.parseInt(length.group(1)));
  }

  private static void dropNextRequest(Socket socket) {
    try (socket) {
      readRequest(socket);
    } catch (IOException _) {
      // The test is over.
    }
  }

  private static void send(Socket socket, String type, int length, String body) throws IOException {
    String head = "HTTP/1.1 200 OK\r\nContent-Type: " + type + "\r\nContent-Length: " + length;
    socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
  }

  private static void complete(Socket socket, String text) throws IOException {
    String body = "{\"choices\":[{\"message\":{\"content\":\"" + text + "\"}}]}";
    send(socket, "application/json", body.length(), body);
  }

  private FutureTask<Void> ask(OpenAiEndpoint where) {
    var task =
        new FutureTask<Void>(
            () -> {
              new OpenAiChat(where).respond(HI, reply);
              return null;
            });
    scope.fork("chat", task::run);
    return task;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void interruptingAChatClosesItsConnection(boolean inMidReply) throws Exception {
    FutureTask<Void> chat = ask(endpoint);
    try (Socket socket = accept()) {
      if (inMidReply) {
        send(
            socket,
            "text/event-stream",
            999,
            "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n");
        reply.said.acquire();
      }
      scope.close();
      assertThat(socket.getInputStream().read()).isNegative();
    }
    assertThatThrownBy(chat::get).hasCauseInstanceOf(InterruptedException.class);
  }

  @Test
  void cancellingSpeechClosesItsConnection() throws Exception {
    ChunkStream audio =
        new OpenAiSynthesizer(endpoint).transform(scope, ChunkStream.of(ROUTE.text("Hi")));
    try (Socket socket = accept()) {
      send(socket, "audio/pcm", 999, "\0".repeat(100));
      assertThat(audio.next().bos()).isTrue();
      scope.close();
      assertThat(socket.getInputStream().read()).isNegative();
    }
  }

  @Test
  void cancellingATranscriptionClosesItsConnection() throws Exception {
    Chunk speech = ROUTE.audio(AudioFormat.pcm(16_000), new byte[6400]);
    new OpenAiRecognizer(endpoint).transform(scope, ChunkStream.of(speech));
    try (Socket socket = accept()) {
      scope.close();
      assertThat(socket.getInputStream().read()).isNegative();
    }
  }

  @Test
  void aDeadlineClosesTheConnection() throws Exception {
    FutureTask<Void> chat = ask(endpoint.withTimeout(Duration.ofSeconds(2)));
    try (Socket socket = accept()) {
      assertThat(socket.getInputStream().read()).isNegative();
    }
    assertThatThrownBy(chat::get).hasMessageContaining("no content within");
  }

  @Test
  void aStalePooledConnectionDoesNotFailTheTurn() throws Exception {
    FutureTask<Void> first = ask(endpoint);
    FutureTask<Void> second;
    try (Socket pooled = accept()) {
      complete(pooled, "one");
      first.get();
      second = ask(endpoint);
      readRequest(pooled);
    }
    try (Socket fresh = accept()) {
      complete(fresh, "two");
      second.get();
    }
    assertThat(reply.pieces).containsExactly("one", "two");
  }

  @Test
  void aRequestThatIsDroppedOnANewConnectionIsNotSentAgain() throws Exception {
    FutureTask<Void> chat = ask(endpoint);
    accept().close();
    assertThatThrownBy(chat::get).hasMessageContaining("lost its connection");
  }

  @Test
  void aRequestIsSentAgainOnlyOnce() throws Exception {
    FutureTask<Void> first = ask(endpoint);
    FutureTask<Void> second = ask(endpoint);
    try (Socket one = accept();
        Socket two = accept()) {
      complete(one, "one");
      complete(two, "two");
      first.get();
      second.get();
      for (Socket pooled : List.of(one, two)) {
        Thread.startVirtualThread(() -> dropNextRequest(pooled));
      }
      assertThatThrownBy(ask(endpoint)::get).hasMessageContaining("lost its connection");
    }
  }

  @Test
  void namesAServerThatIsNotRunning() throws IOException {
    // Bound but not listening, so the port stays ours.
    try (var unheard = new Socket()) {
      unheard.bind(new InetSocketAddress(server.getInetAddress(), 0));
      String url = "http://127.0.0.1:" + unheard.getLocalPort() + "/v1";
      assertThatThrownBy(() -> new OpenAiChat(OpenAiEndpoint.of(url, "m")).respond(HI, reply))
          .hasMessageContaining(url + "/chat/completions cannot be reached");
    }
  }
}
