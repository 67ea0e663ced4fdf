package dev.antiphon.providers.internal.doubao.duplex;

import dev.antiphon.bench.Noise;
import dev.antiphon.bench.ShortRun;
import dev.antiphon.providers.internal.http.Json;
import java.util.Base64;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;

/// One JSON event of audio, each way. It shares the adapter's package to reach its codec.
public class DoubaoDuplexBenchmark extends ShortRun {
  /// 20 ms.
  private final byte[] opus = Noise.bytes(80);

  private final String opusDelta = delta(opus);

  /// 100 ms at 24 kHz.
  private final String pcmDelta = delta(Noise.bytes(4800));

  private static String delta(byte[] audio) {
    return Json.object()
        .put("type", "response.output_audio.delta")
        .put("question_id", new UUID(1, 2).toString())
        .put("response_id", new UUID(3, 4).toString())
        .put("delta", Base64.getEncoder().encodeToString(audio))
        .toString();
  }

  @Benchmark
  public String encodeOpus() {
    return DuplexAudio.append(opus);
  }

  @Benchmark
  public byte[] decodeOpus() {
    return DuplexAudio.ofDelta(Json.parse(opusDelta));
  }

  @Benchmark
  public byte[] decodePcm() {
    return DuplexAudio.ofDelta(Json.parse(pcmDelta));
  }
}
