package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.bench.Noise;
import dev.antiphon.bench.ShortRun;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;

/// One protobuf message of audio, each way. It shares the adapter's package to reach its codec.
public class DoubaoAstBenchmark extends ShortRun {
  private final String session = new UUID(1, 2).toString();

  /// 80 ms at 16 kHz.
  private final byte[] pcm = Noise.bytes(2560);

  private final byte[] speech =
      new ProtoWriter()
          .message(1, new ProtoWriter().string(1, session).int32(2, 7))
          .int32(2, AstResponse.SPEECH)
          .bytes(3, pcm)
          .toBytes();

  @Benchmark
  public byte[] encode() {
    return AstRequests.audio(session, pcm);
  }

  @Benchmark
  public Object decode() throws BadMessageException {
    return AstResponse.decode(speech);
  }
}
