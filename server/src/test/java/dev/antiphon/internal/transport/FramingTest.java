package dev.antiphon.internal.transport;

import static dev.antiphon.testing.RawSocketClient.BINARY;
import static dev.antiphon.testing.RawSocketClient.CLOSE;
import static dev.antiphon.testing.RawSocketClient.CONTINUATION;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static dev.antiphon.testing.RawSocketClient.PING;
import static dev.antiphon.testing.RawSocketClient.PONG;
import static dev.antiphon.testing.RawSocketClient.TEXT;
import static dev.antiphon.testing.RawSocketClient.frame;
import static dev.antiphon.testing.RawSocketClient.header;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.antiphon.testing.RawSocketClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
  private final Probe probe = new Probe();
  private final Random random = new Random(6455);
  private SocketServer server;
  private RawSocketClient client;

  @BeforeEach
  void open() throws IOException {
    server = probe.serve(Probe.PATIENT);
    client = RawSocketClient.open(server.port(), "/call");
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    server.close();
    assertThat(probe.closings).hasValue(1);
  }

  @Test
  void messagesOfEveryLengthFormComeBackIntact() throws IOException {
    int[] edges = {125, 126, 127, 16_376, 16_380, 16_384, 65_535, 65_536, Probe.LIMIT, 3};
    for (int length : IntStream.concat(IntStream.range(0, 20), IntStream.of(edges)).toArray()) {
      byte[] message = randomBytes(length);
      client.sendBinary(message);
      assertThat(client.read().payload()).isEqualTo(message);
    }
  }

  @Test
  void howFramesAndWritesAreCutMakesNoDifference() throws IOException {
    for (int round = 0; round < 40; round++) {
      var messages = new ArrayList<byte[]>();
      var stream = new ByteArrayOutputStream();
      for (int i = 0; i < 4; i++) {
        byte[] message = randomBytes(random.nextInt(2000));
        messages.add(message);
        int at = 0;
        int opcode = BINARY;
        do {
          int end = Math.min(message.length, at + random.nextInt(1500));
          int first = opcode | (end == message.length ? FIN : 0);
          stream.writeBytes(frame(first, Arrays.copyOfRange(message, at, end)));
          opcode = CONTINUATION;
          at = end;
        } while (at < message.length);
      }
      ByteBuffer bytes = ByteBuffer.wrap(stream.toByteArray());
      while (bytes.hasRemaining()) {
        byte[] piece = new byte[Math.min(bytes.remaining(), 1 + random.nextInt(8 << round % 12))];
        bytes.get(piece);
        client.write(piece);
      }
      for (byte[] message : messages) {
        assertThat(client.read().payload()).isEqualTo(message);
      }
    }
  }

  @Test
  void aCharacterSplitAcrossFragmentsArrivesWholeEvenAroundAPing() throws Exception {
    byte[] utf8 = "你好".getBytes(UTF_8);
    client.send(TEXT, Arrays.copyOfRange(utf8, 0, 4));
    client.send(FIN | PING, "there?".getBytes(UTF_8));
    RawSocketClient.Frame pong = client.read();
    client.send(FIN | CONTINUATION, Arrays.copyOfRange(utf8, 4, 6));

    assertThat(pong.opcode()).isEqualTo(PONG);
    assertThat(pong.text()).isEqualTo("there?");
    probe.expect("text 你好");
  }

  @Test
  void gatheredSendsArriveInOrderWithTheirKinds() throws Exception {
    Socket socket = probe.socket();
    byte[] bytes = "0123456789".getBytes(UTF_8);
    for (int i = 0; i < 2500; i++) {
      socket.sendText(bytes, i % 10, 1);
      socket.sendBinary(bytes, 2, 2);
    }
    socket.flush();
    for (int i = 0; i < 2500; i++) {
      RawSocketClient.Frame text = client.read();
      RawSocketClient.Frame binary = client.read();
      assertThat(text.opcode() + ":" + text.text()).isEqualTo(TEXT + ":" + i % 10);
      assertThat(binary.opcode() + ":" + binary.text()).isEqualTo(BINARY + ":23");
    }
  }

  @Test
  void anOversizedMessageIsReportedFromItsHeaderAndTheCallGoesOn() throws Exception {
    client.write(header(FIN | TEXT, Probe.LIMIT + 1));
    probe.expect("oversized " + Probe.LIMIT);
    client.write(new byte[Probe.LIMIT + 1]);
    client.sendText("next");
    probe.expect("text next");
  }

  @Test
  void fragmentsCountTowardsTheLimitAndAreReportedOnce() throws Exception {
    client.send(TEXT, new byte[Probe.LIMIT]);
    client.send(CONTINUATION, new byte[1]);
    client.send(CONTINUATION, new byte[Probe.LIMIT]);
    client.send(FIN | CONTINUATION, new byte[0]);
    client.sendText("next");
    probe.expect("oversized " + Probe.LIMIT, "text next");
  }

  @ParameterizedTest
  @ValueSource(longs = {4L * Probe.LIMIT, Long.MAX_VALUE})
  void anAbsurdMessageCloses(long claimed) throws Exception {
    client.send(BINARY, new byte[1]);
    client.write(header(FIN | CONTINUATION, claimed));
    RawSocketClient.Frame close = client.read();
    client.close();

    assertThat(close.closeCode()).isEqualTo(1009);
    assertThat(close.closeReason()).contains("200000 bytes");
    probe.expect("oversized " + Probe.LIMIT, "closed");
  }

  static Stream<Arguments> violations() {
    byte[] one = {1};
    byte[] nested = ByteBuffer.allocate(14).put(frame(TEXT, one)).put(frame(TEXT, one)).array();
    return Stream.of(
        arguments("must be masked", new byte[] {(byte) (FIN | TEXT), 1, 'a'}),
        arguments("nothing to continue", frame(FIN | CONTINUATION, one)),
        arguments("inside another", nested),
        arguments("over 125 bytes", frame(FIN | PING, new byte[126])),
        arguments("fragmented", frame(PING, one)),
        arguments("reserved bit", frame(FIN | 0x40 | TEXT, one)),
        arguments("Unknown opcode", frame(FIN | 3, one)),
        arguments("negative", header(FIN | BINARY, -1)),
        arguments("close code", frame(FIN | CLOSE, one)),
        arguments("close code", frame(FIN | CLOSE, new byte[] {0x03, (byte) 0xED})));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("violations")
  void aViolationClosesWithItsCause(String cause, byte[] bytes) throws Exception {
    client.write(bytes);
    client.sendText("too late");
    RawSocketClient.Frame close = client.read();
    client.close();

    assertThat(close.closeCode()).isEqualTo(1002);
    assertThat(close.closeReason()).contains(cause);
    probe.expect("closed");
  }

  private byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
