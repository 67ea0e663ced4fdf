package dev.antiphon.internal.call.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.testing.KeptRecords;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/// The records that the runtime makes, or waits for.
class RecordsTest {
  private final TestCalls server = new TestCalls();
  private final KeptRecords kept = new KeptRecords(server.calls());

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void aLineRecordsItsSettingsAsASession() throws Exception {
    Map<String, String> metadata = Map.of(CallMetadata.DIALECT, "twilio");
    try (var _ =
        new TestCaller(server.calls(), metadata, TestCaller.BY_SILENCE, TestCaller.SPOKEN)) {
      assertThat(kept.of("settings").getFirst().at("/audio/input/turn_detection/type").asText())
          .isEqualTo("server_vad");
    }
  }

  @Test
  void aHandOverRecordsAllBeforeItReturns() throws Exception {
    server.agent((_, reply) -> reply.say("Once there was a river. ".repeat(400)));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      kept.await("assistant_sentence_heard", 1);
      assertThat(caller.call().secret().callId()).isEqualTo(caller.call().id());
      server.calls().handOver(Duration.ofMinutes(1));

      assertThat(kept.of("assistant_heard", "status")).containsExactly("incomplete");
      assertThat(kept.awaitEnd()).isEqualTo("server_stopped, resumable");
    }
  }
}
