package dev.antiphon.providers.internal.doubao.ast;

import com.google.protobuf.ByteString;
import dev.antiphon.bench.Noise;
import dev.antiphon.bench.ShortRun;
import dev.antiphon.providers.internal.doubao.ast.proto.Event;
import dev.antiphon.providers.internal.doubao.ast.proto.ResponseMeta;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateResponse;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;

/// One protobuf message of audio, each way. It shares the adapter's package to reach its codec.
public class DoubaoAstBenchmark extends ShortRun {
  private final String session = new UUID(1, 2).toString();

  /// 80 ms at 16 kHz.
  private final byte[] pcm = Noise.bytes(2560);

  private final byte[] speech =
      TranslateResponse.newBuilder()
          .setMeta(ResponseMeta.newBuilder().setStatusCode(20_000_000))
          .setEvent(Event.SPEECH)
          .setData(ByteString.copyFrom(pcm))
          .build()
          .toByteArray();

  @Benchmark
  public byte[] encode() {
    return AstRequests.audio(session, pcm);
  }

  @Benchmark
  public byte[] decode() {
    return AstSession.decode(speech).getData().toByteArray();
  }
}
