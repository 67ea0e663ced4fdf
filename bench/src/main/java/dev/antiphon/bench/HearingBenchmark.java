package dev.antiphon.bench;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.McpSelection;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.call.ProviderNames;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.Tiers;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.call.stages.CascadeStages;
import dev.antiphon.internal.call.stages.Cascades;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.Resampler;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.turn.TurnManagerProvider;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/// One 20 ms frame of 24 kHz PCM through a live call: decoded, resampled, put on the tape, and
/// passed to the gate as steady noise.
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class HearingBenchmark extends ShortRun {
  /// Twenty minutes: within a call's burst of audio, and each invocation has a new call.
  private static final int FRAMES = 60_000;

  private final byte[] frame = new byte[960];
  private Cascades cascades;
  private Calls calls;
  private Call call;

  @Setup
  public void start() {
    Resampler.useVectorApi();
    new Random(1).nextBytes(frame);
    Agent mute = (_, _) -> {};
    cascades =
        new Cascades(
            ProviderNames.NONE,
            new CascadeStages(
                NoSpeech::new,
                Tiers.only((_, input) -> input),
                Tiers.only((_, input) -> input),
                _ -> mute,
                Tiers.only(_ -> mute),
                TurnManagerProvider.plain(),
                null,
                Duration.ofMinutes(1),
                CascadeStages.Recovery.minimal(),
                ""));
    calls =
        new Calls(
            new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO),
            OpusCodec.concentus(),
            cascades);
  }

  @Setup(Level.Invocation)
  public void openCall() throws NoRoom {
    AudioFormat format = AudioFormat.pcm(24_000);
    var reply =
        new ReplyOptions(
            "",
            true,
            List.of(),
            Prompt.ToolChoice.Mode.AUTO,
            0,
            format,
            "",
            1,
            McpSelection.NOT_CONFIGURED);
    call = calls.admit(Account.LOCAL, Map.of());
    call.start(
        new CallOptions(format, "", new TurnDetection.Semantic(0, true, true), reply),
        new NoClient());
  }

  @TearDown(Level.Invocation)
  public void hangUp() {
    call.close();
  }

  @TearDown
  public void stop() {
    calls.close();
    cascades.close();
  }

  @Benchmark
  @OperationsPerInvocation(FRAMES)
  public void hear() throws InterruptedException {
    for (int i = 0; i < FRAMES; i++) {
      call.hear(frame, 0, frame.length);
    }
  }

  private static final class NoSpeech implements VoiceModel {
    @Override
    public State newState() {
      return new State() {};
    }

    @Override
    public void score(State[] states, short[][] windows, int count, float[] probabilities) {
      Arrays.fill(probabilities, 0, count, 0);
    }

    @Override
    public void close() {}
  }

  private static final class NoClient implements CallClient {
    @Override
    public void send(CallEvent event) {}

    @Override
    public void audio(CallEvent.Part part, Frame audio) {}

    @Override
    public void flush() {}

    @Override
    public void close(Ending why) {}
  }
}
