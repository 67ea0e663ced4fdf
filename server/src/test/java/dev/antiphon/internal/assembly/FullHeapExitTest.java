package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.cli.Program;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullHeapExitTest {
  /// A server's program, in which something fills the heap for good and a thread then dies.
  static final class Hoarder {
    private static Object[] hoard;

    static void main() throws Exception {
      var parts =
          new CustomParts(
              null, ScriptedSpeech.hearing(), ScriptedSpeech.beeps(), null, null, null, null);
      var providers =
          new Providers(SettingSources.of(Map.of("PORT", "0")), Vendors.all(), parts, _ -> {});
      Runtime jvm = Runtime.getRuntime();
      var supervisor =
          new Supervisor(Duration.ofSeconds(1), Duration.ofSeconds(3), () -> jvm.halt(1));
      try (var server = new Server(providers, true, supervisor)) {
        Thread detector =
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("antiphon-vad-0"))
                .findAny()
                .orElseThrow();
        server.awaitShutdown(
            () -> Thread.ofPlatform().daemon().start(() -> fillHeapAndKill(detector)));
      }
    }

    private static void fillHeapAndKill(Thread victim) {
      LockSupport.parkNanos(200_000_000); // Lets the main thread start its wait.
      for (int size = 1 << 20; size > 0; ) {
        try {
          hoard = new Object[] {hoard, new byte[size]};
        } catch (OutOfMemoryError _) {
          size /= 32;
        }
      }
      victim.interrupt();
    }
  }

  @Test
  void aProgramThatAwaitsAFailedServerExitsThoughTheHeapIsFull(@TempDir Path folder)
      throws Exception {
    try (var program =
        Program.java(folder, Map.of(), "-Xmx64m", "-XX:+UseSerialGC", Hoarder.class.getName())) {
      assertThat(program.awaitExit()).isOne();
      assertThat(program.log()).contains("The server stopped, because its thread");
    }
  }
}
