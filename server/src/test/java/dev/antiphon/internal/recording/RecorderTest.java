package dev.antiphon.internal.recording;

import static dev.antiphon.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.AudioTap;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.EndReason;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.call.runtime.Pipeline;
import dev.antiphon.media.internal.codec.OpusCodec;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecorderTest {
  @Test
  void callsAreRefusedBeforeRecordingsAreLost(@TempDir Path folder) throws Exception {
    var losses = new RecordingLosses();
    try (var recorder =
            new Recorder(new RecordingFolder(folder), OpusCodec.best(), losses, 1 << 20);
        var calls = callsRecordedBy(recorder)) {
      until("there is room", calls::hasRoom);

      List<AudioTap> taps =
          IntStream.range(0, 4)
              .mapToObj(i -> recorder.open("call_" + i, Instant.now(), false, false))
              .toList();

      assertThat(calls.hasRoom()).isFalse();
      assertThat(losses.failures()).isZero();
      taps.forEach(tap -> tap.observe(new Observation.Closed(EndReason.CLIENT_CLOSED, 0)));
      until("there is room again", calls::hasRoom);
    }
  }

  @Test
  void workThatCallsCanDoWithoutGivesWayToALateRecorder(@TempDir Path folder) throws Exception {
    var codec = new StarvedCodec();
    try (var recorder =
            new Recorder(new RecordingFolder(folder), codec, new RecordingLosses(), 1 << 30);
        var calls = callsRecordedBy(recorder)) {
      var opened = new AtomicInteger();
      until(
          "the server is behind",
          () -> {
            for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
              recorder.open("call_" + opened.incrementAndGet(), Instant.now(), false, false);
            }
            return calls.load().isBehind();
          });
      codec.millis = 0;
    }
  }

  private static Calls callsRecordedBy(Recorder recorder) {
    return new Calls(
        new CallLimits(9, Duration.ZERO, Duration.ofHours(1), Duration.ZERO),
        OpusCodec.best(),
        new Pipeline.Factory() {
          @Override
          public Pipeline open(CallResources call, CallOptions options) {
            throw new AssertionError("No call starts");
          }

          @Override
          public Duration stallTimeout() {
            return Duration.ZERO;
          }
        },
        recorder);
  }

  /// Takes long to begin each recording, as on a full core.
  private static final class StarvedCodec implements OpusCodec {
    volatile int millis = 100;

    @Override
    public String name() {
      return "starved";
    }

    @Override
    public Encoder encoder(Tuning tuning) {
      try {
        Thread.sleep(millis);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
      return OpusCodec.best().encoder(tuning);
    }

    @Override
    public Decoder decoder(int wantedRate) {
      return OpusCodec.best().decoder(wantedRate);
    }
  }
}
