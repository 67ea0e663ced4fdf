package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.FrameEncoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.function.Consumer;

/// One route of any audio to mono 20 ms Opus packets. Only the last is padded.
final class Transcoder extends PcmFramer implements AutoCloseable {
  private final FrameEncoder encoder =
      FrameEncoder.open(AudioFormat.of(AudioFormat.Encoding.OPUS), OpusCodec.best());
  private final Frame frame = new FramePool(1).acquire();
  private final Consumer<byte[]> out;

  Transcoder(Consumer<byte[]> out) {
    super(OpusCodec.ENCODER_RATE, OpusCodec.ENCODER_SAMPLES);
    this.out = out;
  }

  @Override
  void emit(short[] samples, int count) {
    encoder.encode(samples, count, frame);
    var packet = new byte[frame.length()];
    frame.copyTo(packet, 0);
    out.accept(packet);
  }

  @Override
  public void close() {
    reset();
    frame.release();
    encoder.close();
  }
}
