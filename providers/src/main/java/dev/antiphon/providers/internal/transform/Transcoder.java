package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.FrameEncoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.PcmSink;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.function.Consumer;

/// One route of any audio to mono 20 ms Opus packets. Only the last is padded.
final class Transcoder implements PcmSink, AutoCloseable {
  private final AudioDecoder decoder;
  private final FrameEncoder encoder =
      FrameEncoder.open(AudioFormat.of(AudioFormat.Encoding.OPUS), OpusCodec.best());
  private final Frame frame = new FramePool(1).acquire();
  private final short[] pending = new short[OpusCodec.ENCODER_SAMPLES];
  private final Consumer<byte[]> out;
  private int count;

  Transcoder(AudioFormat format, Consumer<byte[]> out) {
    this.out = out;
    decoder = AudioDecoder.open(format, OpusCodec.ENCODER_RATE);
  }

  void write(byte[] bytes, int offset, int length) throws InterruptedException {
    decoder.decode(bytes, offset, length, this);
  }

  void finish() throws InterruptedException {
    decoder.finish(this);
    if (count > 0) {
      encode();
    }
  }

  @Override
  public void accept(short[] samples, int offset, int length) {
    for (int at = offset, end = offset + length; at < end; ) {
      int taken = Math.min(end - at, pending.length - count);
      System.arraycopy(samples, at, pending, count, taken);
      at += taken;
      count += taken;
      if (count == pending.length) {
        encode();
      }
    }
  }

  private void encode() {
    encoder.encode(pending, count, frame);
    count = 0;
    var packet = new byte[frame.length()];
    frame.copyTo(packet, 0);
    out.accept(packet);
  }

  @Override
  public void close() {
    frame.release();
    encoder.close();
    decoder.close();
  }
}
