package dev.antiphon.media.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;

/// A sink that keeps everything.
final class Collected implements PcmSink {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  @Override
  public void accept(short[] samples, int offset, int count) {
    assertThat(count).isPositive();
    bytes.writeBytes(Pcm.toBytes(samples, offset, count));
  }

  short[] samples() {
    return Pcm.toSamples(bytes.toByteArray());
  }
}
