package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.PcmSink;
import org.jspecify.annotations.Nullable;

/// Decodes any audio, one route at a time, into mono frames of one rate and length. Only a frame
/// that is flushed is short. The methods are those of a [Packetizer].
abstract class PcmFramer {
  private final int rate;
  private final short[] pending;
  private final PcmSink collector = this::collect;
  private int count;
  private @Nullable AudioDecoder decoder;

  PcmFramer(int rate, int frameSamples) {
    this.rate = rate;
    pending = new short[frameSamples];
  }

  /// The array is valid only during the call.
  abstract void emit(short[] samples, int count);

  public void write(AudioFormat format, byte[] bytes, int offset, int length)
      throws InterruptedException {
    if (decoder == null) {
      decoder = AudioDecoder.open(format, rate);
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

  public void finish() throws InterruptedException {
    if (decoder != null) {
      decoder.finish(collector);
    }
    flush();
  }

  public void flush() {
    if (count > 0) {
      emit(pending, count);
      count = 0;
    }
  }

  public void reset() {
    count = 0;
    if (decoder != null) {
      decoder.close();
      decoder = null;
    }
  }
}
