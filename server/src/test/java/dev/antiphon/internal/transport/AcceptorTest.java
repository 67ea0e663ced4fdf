package dev.antiphon.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.cli.Program;
import dev.antiphon.internal.telemetry.log.RepeatedLine;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AcceptorTest {
  /// Holds every free descriptor until an accept has failed.
  static final class OutOfDescriptors {
    private OutOfDescriptors() {}

    static void main() throws Exception {
      try (var log = new CapturedLog();
          var server = new Probe().serve(Probe.PATIENT);
          var _ = RawSocketClient.open(server.port(), "/call")) {
        // Classes cannot be loaded from a folder without a descriptor.
        new RepeatedLine(AcceptorTest.class).warn("Using up the descriptors");
        log.lines.clear();
        String ready = "Listening on ws://127.0.0.1:" + server.port();
        var held = new ArrayList<FileInputStream>();
        try {
          while (true) {
            held.add(new FileInputStream("/dev/null"));
          }
        } catch (IOException _) {
          System.out.println(ready);
        }
        while (log.lines.isEmpty()) {
          Thread.sleep(10);
        }
        System.err.println(log.lines);
        for (FileInputStream each : held) {
          each.close();
        }
        System.in.readAllBytes();
      }
    }
  }

  @Test
  void aFailedAcceptIsTriedAgain(@TempDir Path folder) throws Exception {
    var command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 512 && exec \"$@\"", "sh"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add(OutOfDescriptors.class.getName());
    try (var server = new Program(folder, Map.of(), command)) {
      int port = server.awaitUrl().getPort();
      // An accept that is already waiting has set a descriptor aside.
      try (var _ = RawSocketClient.connect(port)) {
        assertThat(RawSocketClient.tryUpgrade(port, "/call").status()).isEqualTo(101);
      }
      assertThat(server.log()).contains("Cannot accept a connection");
    }
  }
}
