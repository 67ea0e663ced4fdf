package dev.antiphon.media.internal.codec;

/// Takes mono 16-bit samples. The array is the caller's scratch, valid only during the call.
@FunctionalInterface
public interface PcmSink {
  void accept(short[] samples, int offset, int count) throws InterruptedException;
}
