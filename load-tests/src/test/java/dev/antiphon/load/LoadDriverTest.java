package dev.antiphon.load;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The driver against a simulated server that closes its first call, and refuses the rest.
@Timeout(60)
class LoadDriverTest {
  private static final String PING = "8900";
  private static final String TRY_AGAIN_LATER = "880203f5";
  private static final String SERVER_ERROR = "880203f3";

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"));
  private final AtomicInteger refused = new AtomicInteger();
  private final AudioCycle cycle = new AudioCycle(SpeechClip.bundled(), false);
  private final LoadDriver driver =
      new LoadDriver(
          new Dialler(
              URI.create("ws://127.0.0.1:" + listener.getLocalPort() + TwilioProtocol.PATH),
              "",
              SSLContext.getDefault()),
          new Callers(cycle, new TwilioProtocol(cycle), false, false));

  LoadDriverTest() throws Exception {}

  @AfterEach
  void close() throws IOException {
    driver.close();
    listener.close();
  }

  @ParameterizedTest
  @CsvSource({
    TRY_AGAIN_LATER + ", 0, a call was refused",
    PING + TRY_AGAIN_LATER + ", 1, a call was lost",
    SERVER_ERROR + ", 1, a call was lost"
  })
  void tellsAStreamThatIsRefusedFromOneThatIsLost(String frames, int lost, String fault)
      throws Exception {
    WindowStats stats = WindowStats.untilReplaced();
    driver.judgeBy(stats);
    serve(frames);

    assertThat(driver.dialTogether(1, Duration.ZERO).admitted()).isOne();
    while (!stats.hasFaults()) {
      Thread.sleep(10);
    }

    assertThat(stats.failure().orElseThrow()).startsWith(fault);
    assertThat(driver.takeLostCalls()).isEqualTo(lost);
  }

  @Test
  void doesNotWaitForAServerThatIsLosingCalls() {
    serve(SERVER_ERROR);

    assertThatThrownBy(() -> driver.setCalls(2)).isInstanceOf(Dialler.Refused.class);

    assertThat(refused).hasValue(1);
  }

  @Test
  void dialsAgainForFiveSecondsAfterAStreamIsRefused() {
    serve(TRY_AGAIN_LATER);

    assertThatThrownBy(() -> driver.setCalls(2)).isInstanceOf(Dialler.Refused.class);

    assertThat(refused).hasValueGreaterThan(40);
  }

  /// @param frames what the first call is sent, in hex
  private void serve(String frames) {
    Thread.startVirtualThread(
        () -> {
          try {
            try (Socket first = listener.accept()) {
              BufferedReader in = answer(first, "101 Switching Protocols");
              assertThat(in.read()).isNotNegative();
              first.getOutputStream().write(HexFormat.of().parseHex(frames));
              in.transferTo(Writer.nullWriter());
            }
            while (true) {
              try (Socket next = listener.accept()) {
                refused.incrementAndGet();
                answer(next, "503 Service Unavailable");
              }
            }
          } catch (IOException _) {
            // The test is over.
          }
        });
  }

  private static BufferedReader answer(Socket socket, String status) throws IOException {
    var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
    assertThat(in.lines().anyMatch(String::isEmpty)).isTrue();
    socket.getOutputStream().write(("HTTP/1.1 " + status + "\r\n\r\n").getBytes(US_ASCII));
    return in;
  }
}
