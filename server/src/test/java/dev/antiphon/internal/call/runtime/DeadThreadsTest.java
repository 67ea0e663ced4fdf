package dev.antiphon.internal.call.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.StreamException;
import dev.antiphon.testing.KeptRecords;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// An `Error` on any thread of a call ends that call, and no other.
class DeadThreadsTest {
  @AutoClose private final TestCalls server = new TestCalls();
  private final KeptRecords kept = new KeptRecords(server.calls());

  private static String die() {
    throw new InternalError("simulated");
  }

  private static final class DyingStream implements ChunkStream {
    @Override
    public Chunk next() {
      throw new InternalError("simulated");
    }

    @Override
    public void abort(StreamException cause) {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"playback", "synthesizer", "recognizer", "agent"})
  void theCallerIsToldAndTheCallEnds(String thread) throws Exception {
    switch (thread) {
      case "playback" -> server.wholeSynthesizer = (_, _) -> new DyingStream();
      case "synthesizer" -> server.synthesizer = (_, _, _) -> die();
      case "recognizer" -> server.recognizer = (_, _) -> die();
      default -> server.agent((_, _) -> die());
    }
    try (var bystander = new TestCaller(server, null);
        var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();

      assertThat(caller.await(CallEvent.Failed.class).problem().message())
          .contains(caller.call().id());
      assertThat(caller.await(Ending.class)).isEqualTo(Ending.FAILED);
      assertThat(kept.awaitEnd()).isEqualTo("failed");
      bystander.settle();
      assertThat(bystander.all(Ending.class)).isEmpty();
    }
  }

  @Test
  void aDeadWriterClosesTheSocket() throws Exception {
    try (var client = new TestCaller(server, null);
        Call call = server.calls().admit(Account.LOCAL, Map.of())) {
      call.start(new CallOptions(AudioFormat.pcm(16_000), "", null, TestCaller.SPOKEN), client);

      call.inOrder(DeadThreadsTest::die);

      assertThat(client.await(Ending.class)).isEqualTo(Ending.FAILED);
    }
  }
}
