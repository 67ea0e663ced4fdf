package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.Pcm;
import java.util.function.Consumer;

/// Makes packets of 16 kHz mono PCM. Only one that is flushed is short.
final class PcmPacketizer extends PcmFramer implements Packetizer {
  private static final int RATE = 16_000;

  private final Consumer<byte[]> out;
  private final int packetSamples;

  PcmPacketizer(int packetMillis, Consumer<byte[]> out) {
    int samples = RATE / 1000 * packetMillis;
    super(RATE, samples);
    this.out = out;
    packetSamples = samples;
  }

  @Override
  void emit(short[] samples, int count) {
    out.accept(Pcm.toBytes(samples, 0, count));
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
    return new byte[2 * packetSamples];
  }
}
