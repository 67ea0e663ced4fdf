package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Makes packets of 16 kHz mono PCM. Only one that is flushed is short.
final class PcmPacketizer implements Packetizer {
  private static final int RATE = 16_000;

  private final Consumer<byte[]> out;
  private final short[] pending;
  private final PcmSink collector = this::collect;
  private int count;
  private @Nullable AudioDecoder decoder;

  PcmPacketizer(int packetMillis, Consumer<byte[]> out) {
    this.out = out;
    pending = new short[RATE / 1000 * packetMillis];
  }

  @Override
  public void write(AudioFormat format, byte[] bytes, int offset, int length)
      throws InterruptedException {
    if (decoder == null) {
      decoder = AudioDecoder.open(format, RATE);
    }
    decoder.decode(bytes, offset, length, collector);
  }

  private void collect(short[] samples, int offset, int length) {
    for (int at = offset, end = offset + length; at < end; ) {
      int taken = Math.min(end - at, pending.length - count);
      System.arraycopy(samples, at, pending, count, taken);
      at += taken;
      count += taken;
      if (count == pending.length) {
        flush();
      }
    }
  }

  @Override
  public void finish() throws InterruptedException {
    if (decoder != null) {
      decoder.finish(collector);
    }
    flush();
  }

  @Override
  public void flush() {
    if (count > 0) {
      out.accept(Pcm.toBytes(pending, 0, count));
      count = 0;
    }
  }

  @Override
  public void reset() {
    count = 0;
    if (decoder != null) {
      decoder.close();
      decoder = null;
    }
  }

  @Override
  public AudioFormat format() {
    return AudioFormat.pcm(RATE);
  }

  @Override
  public long nanos(byte[] packet) {
    return packet.length * (1_000_000_000L / (2 * RATE));
  }

  @Override
  public byte[] silence() {
    return new byte[2 * pending.length];
  }
}
