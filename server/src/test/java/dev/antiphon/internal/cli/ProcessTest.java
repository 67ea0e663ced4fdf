package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.IdleCall;
import dev.antiphon.testing.Scrape;
import dev.antiphon.testing.ScriptedSpeech;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What only a real process shows: its `.env`, its streams and its signals.
class ProcessTest {
  @TempDir Path folder;

  @Test
  @Execution(CONCURRENT)
  void serveReadsTheFileSaysWhatItUsesAndClosesCallsOnSigterm() throws Exception {
    Files.writeString(
        folder.resolve(".env"),
        "VOICEAGENT_OPUS_CODEC=concentus\r\nVOICEAGENT_DRAIN_SECONDS=1\r\n");
    try (var speech = new OpenAiSimulator();
        var serve =
            Program.java(
                folder,
                Simulated.settings(speech, "ASR", "TTS"),
                Main.class.getName(),
                "serve",
                "--port=0");
        var call = new IdleCall(serve.awaitUrl())) {
      serve.terminate();

      assertThat(call.awaitCloseCode()).isEqualTo(1001);
      assertThat(serve.awaitExit()).isEqualTo(143);
      assertThat(serve.log())
          .contains("Recognition: asr-1 at", "Agent: the built-in demo", "Synthesis: tts-1 at")
          .contains("Turn manager: coordinator", "End of turn: local", "Interruption: local")
          .contains(
              "Draining: open calls (1) may go on for 1 s",
              "Stopping: closing the open",
              ": ended (server_stopped, ")
          .containsIgnoringCase("Opus codec: concentus");
      String key = Files.readString(folder.resolve("antiphon-key")).strip();
      assertThat(serve.log().lines().filter(line -> line.contains(key)))
          .singleElement()
          .asString()
          .matches("Console: http://127.0.0.1:\\d+/#key=" + key);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Execution(CONCURRENT)
  void ctrlCOrASecondSignalWaitsForNoCall(boolean ctrlC) throws Exception {
    assumeFalse(ctrlC && ignoresSigint(), "A background job cannot be sent Ctrl-C");
    Files.writeString(folder.resolve(".env"), "VOICEAGENT_DRAIN_SECONDS=3600");
    try (var speech = new OpenAiSimulator();
        var serve =
            Program.java(
                folder,
                Simulated.settings(speech, "ASR", "TTS"),
                Main.class.getName(),
                "serve",
                "--port=0")) {
      URI url = serve.awaitUrl();
      try (var call = new IdleCall(url)) {
        if (ctrlC) {
          serve.interrupt();
        } else {
          serve.terminate();
          Eventually.until(
              "it drains",
              () -> Scrape.request("GET", url.getPort(), "/health/ready").statusCode() == 503);
          serve.terminate();
        }

        assertThat(call.awaitCloseCode()).isEqualTo(1001);
        assertThat(serve.awaitExit()).isEqualTo(ctrlC ? 130 : 143);
      }
    }
  }

  /// Children inherit that from this process.
  private static boolean ignoresSigint() throws Exception {
    return new ProcessBuilder("sh", "-c", "kill -INT $$").start().waitFor() == 0;
  }

  @Test
  @Execution(CONCURRENT)
  void callPrintsOnlyJsonInUtf8WhateverTheLocale() throws Exception {
    try (var speech = new OpenAiSimulator().onTranscription(_ -> "你好")) {
      Map<String, String> settings = Simulated.settings(speech, "ASR", "LLM", "TTS");
      settings.putAll(Map.of("LC_ALL", "C", "VOICEAGENT_API_KEYS", "own-key"));
      String recording = ScriptedSpeech.hello().toString();
      try (var call =
          Program.java(folder, settings, Main.class.getName(), "call", recording, "--json")) {

        assertThat(call.nextLine())
            .as(call.log())
            .matches("\\{\"transcript\":\"你好\",\"reply\":\"You said: 你好\",\"latency_ms\":\\d+}");
        assertThat(call.nextLine()).isNull();
        assertThat(call.awaitExit()).isZero();
      }
    }
  }
}
