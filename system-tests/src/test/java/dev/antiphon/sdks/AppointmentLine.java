package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.internal.cli.Program;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.Ports;
import dev.antiphon.testing.ControlledServer;
import dev.antiphon.testing.SimulatedWebhook;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/// One of the appointment lines in `docs/examples`, running.
final class AppointmentLine implements AutoCloseable {
  private final Program example;
  private final Antiphon server;
  private final int port;

  /// @param server null if the example embeds its own
  private AppointmentLine(Program example, Antiphon server) throws Exception {
    this.example = example;
    this.server = server;
    try {
      int listening = example.awaitUrl().getPort();
      port = server == null ? listening : server.port();
    } catch (Exception | AssertionError e) {
      close();
      throw e;
    }
  }

  static AppointmentLine inJava(Path folder, SimulatedClinic clinic, Map<String, String> settings)
      throws Exception {
    settings.put("CLINIC_URL", clinic.url());
    return new AppointmentLine(Program.java(folder, settings, "Appointments"), null);
  }

  static AppointmentLine inPython(
      Path folder, SimulatedClinic clinic, Map<String, String> settings, Path program)
      throws Exception {
    Sdk.PYTHON.require();
    int port = Ports.freePort();
    Antiphon.Builder builder =
        Antiphon.builder()
            .setting("API_KEYS", ControlledServer.KEY)
            .setting("WEBHOOK_URL", "http://127.0.0.1:" + port)
            .setting("WEBHOOK_SECRET", SimulatedWebhook.SECRET);
    settings.forEach(builder::setting);
    Antiphon server = builder.start();
    var environment =
        Map.of(
            "OPENAI_BASE_URL",
            "http://127.0.0.1:" + server.port() + "/v1",
            "OPENAI_API_KEY",
            ControlledServer.KEY,
            "OPENAI_WEBHOOK_SECRET",
            SimulatedWebhook.SECRET,
            "PORT",
            Integer.toString(port),
            "CLINIC_URL",
            clinic.url(),
            "no_proxy",
            "*");
    Path python = Prerequisites.root().resolve("system-tests/sdks/.venv/bin/python");
    List<String> command = List.of(python.toString(), program.toString());
    return new AppointmentLine(new Program(folder, environment, command), server);
  }

  int port() {
    return port;
  }

  @Override
  public void close() throws Exception {
    try (server;
        example) {
      assertThat(example.log()).doesNotContain("Traceback");
    }
  }
}
