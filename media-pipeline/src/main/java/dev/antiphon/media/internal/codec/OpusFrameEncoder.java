package dev.antiphon.media.internal.codec;

import dev.antiphon.media.internal.ring.Frame;
import java.util.Arrays;
import java.util.Objects;

/// Makes one 20 ms Opus packet a frame. If the codec fails, that frame is silent and the next is
/// encoded afresh, so the call and its timing go on.
final class OpusFrameEncoder implements FrameEncoder {
  private static final System.Logger LOG = System.getLogger(OpusFrameEncoder.class.getName());

  /// A mono 20 ms transform-mode packet with its silence flag set.
  private static final byte[] SILENCE = {(byte) 0xd8, (byte) 0xff, (byte) 0xfe};

  private final OpusCodec.Encoder encoder;
  private final short[] padded = new short[OpusCodec.ENCODER_SAMPLES];
  private boolean failureLogged;

  OpusFrameEncoder(OpusCodec.Encoder encoder) {
    this.encoder = encoder;
  }

  @Override
  public int rate() {
    return OpusCodec.ENCODER_RATE;
  }

  @Override
  public int encode(short[] pcm, int count, Frame into) {
    Objects.checkFromIndexSize(0, count, padded.length);
    short[] whole = pcm;
    if (count < padded.length) {
      System.arraycopy(pcm, 0, padded, 0, count);
      Arrays.fill(padded, count, padded.length, (short) 0);
      whole = padded;
    }
    try {
      encoder.encode(whole, into);
    } catch (OpusEncodingException e) {
      if (!failureLogged) {
        failureLogged = true;
        LOG.log(System.Logger.Level.WARNING, "The Opus encoder lost a frame: " + e.getMessage());
      }
      encoder.reset();
      into.copyFrom(SILENCE, 0, SILENCE.length);
    }
    return 20_000;
  }

  @Override
  public void reset() {
    encoder.reset();
  }

  @Override
  public void close() {
    encoder.close();
  }
}
