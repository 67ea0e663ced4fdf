package dev.antiphon.bench;

import dev.antiphon.media.internal.codec.PcmSink;

/// A sink whose result a benchmark returns, so that the work before it cannot be optimised away.
final class Checksum implements PcmSink {
  int value;

  @Override
  public void accept(short[] samples, int offset, int count) {
    value += samples[offset + count - 1];
  }
}
