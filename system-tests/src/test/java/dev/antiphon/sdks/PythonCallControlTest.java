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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// OpenAI's Python SDK controls a Twilio call. Its script holds most of the checks.
class PythonCallControlTest {
  @Test
  void everyShapeIsTheSdksAndForgeriesAndStrangersFail(@TempDir Path folder) throws Exception {
    Sdk.PYTHON.require();
    Path scripts = Prerequisites.root().resolve("system-tests/sdks");
    int port = Ports.freePort();
    try (var server = new ControlledServer()) {
      server.providers.onChat(
          (request, chat) ->
              chat.say(request.lastText().contains("#") ? "A long story." : "Hello."));
      Antiphon node = server.start("WEBHOOK_URL", "http://127.0.0.1:" + port);
      var environment =
          Map.of(
              "OPENAI_API_KEY",
              ControlledServer.KEY,
              "OPENAI_WEBHOOK_SECRET",
              SimulatedWebhook.SECRET,
              "no_proxy",
              "*");
      List<String> command =
          List.of(
              scripts.resolve(".venv/bin/python").toString(),
              scripts.resolve("call_control.py").toString(),
              "http://127.0.0.1:" + node.port() + "/v1",
              ControlledServer.OTHER_KEY,
              Integer.toString(port));
      try (var script = new Program(folder, environment, command)) {
        script.awaitUrl();
        try (var caller = ControlledServer.dial(node, "")) {
          assertThat(script.nextLine()).as(script.log()).isEqualTo("Press a key");
          caller.press("#");
          assertThat(script.awaitExit()).as(script.log()).isZero();
        }
      }
    }
  }
}
