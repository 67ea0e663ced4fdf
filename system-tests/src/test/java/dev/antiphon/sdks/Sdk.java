package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.LocalModels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/// The scripts that hold a conversation through one of OpenAI's own SDKs.
enum Sdk {
  PYTHON,
  NODE;

  static final String KEY = "test-key";

  private static final Path SCRIPTS = Prerequisites.root().resolve("system-tests/sdks");
  private static final Map<String, String> CALLER_LINES =
      Map.of(
          "greeting", "Good morning everyone.",
          "story", "Please tell me a story.",
          "fable", "Please tell me a short story.",
          "agreement", "Okay.",
          "weather", "What is the weather in Paris?");
  private static final Map<String, byte[]> SPOKEN = new HashMap<>();

  void require() {
    String installed = this == PYTHON ? ".venv/bin/python" : "node_modules/@openai/agents-realtime";
    String name = this == PYTHON ? "The openai Python SDK" : "@openai/agents-realtime";
    Prerequisites.require(
        Files.exists(SCRIPTS.resolve(installed)), name + ", which .ci/run installs,");
  }

  /// Writes the lines that the scripts play, unless the folder has them.
  private static synchronized void record(Path folder) throws Exception {
    for (var line : CALLER_LINES.entrySet()) {
      Path file = folder.resolve(line.getKey() + ".pcm");
      if (!Files.exists(file)) {
        Files.write(file, spoken(line.getValue()));
      }
    }
  }

  private static byte[] spoken(String line) throws InterruptedException {
    if (!SPOKEN.containsKey(line)) {
      short[] speech = LocalModels.speak(line, 24_000);
      SPOKEN.put(line, Pcm.toBytes(speech, 0, speech.length));
    }
    return SPOKEN.get(line);
  }

  void run(int port, String scenario, Path folder) throws Exception {
    var command =
        new ArrayList<>(
            this == PYTHON
                ? List.of(
                    SCRIPTS.resolve(".venv/bin/python").toString(),
                    "openai_python.py",
                    "http://127.0.0.1:" + port + "/v1")
                : List.of(
                    "node", "agents-realtime.mjs", "ws://127.0.0.1:" + port + "/v1/realtime"));
    command.add(scenario);
    runScript(SCRIPTS, command, folder);
  }

  /// Runs a script, whose last argument is the folder of the caller's lines, and expects it to
  /// pass.
  static void runScript(Path directory, List<String> script, Path folder) throws Exception {
    record(folder);
    var command = new ArrayList<>(script);
    command.add(folder.toString());
    Path log = Files.createTempFile(folder, "output", ".txt");
    var builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // No key, proxy or other address of the developer's reaches the SDKs.
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME"));
    builder.environment().put("OPENAI_AGENTS_DISABLE_TRACING", "1");
    builder.environment().put("ORT_DISABLE_TELEMETRY", "1");
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(120, TimeUnit.SECONDS);
      String output = Files.readString(log);
      assertThat(ended).as("The script ends. Its output:%n%s", output).isTrue();
      assertThat(process.exitValue()).as("Its exit code, after:%n%s", output).isZero();
    } finally {
      process.destroyForcibly();
    }
  }
}
