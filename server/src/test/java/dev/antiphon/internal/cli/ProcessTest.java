package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.IdleCall;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// What only a real process shows: its `.env`, its streams and its signals.
class ProcessTest {
  @TempDir Path folder;

  @Test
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
          .contains("Draining: open calls (1) may go on for 1 s", "Stopping: closing the open")
          .containsIgnoringCase("Opus codec: concentus");
    }
  }

  @Test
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
