package dev.antiphon.media.internal.codec;

import dev.antiphon.media.internal.ring.Frame;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/// Makes one Opus packet a frame. If the codec fails, that frame is silent and the next is encoded
/// afresh, so the call and its timing go on.
final class OpusFrameEncoder implements FrameEncoder {
  private static final System.Logger LOG = System.getLogger(OpusFrameEncoder.class.getName());

  private final OpusCodec.Encoder encoder;
  private final short[] padded;
  private boolean failureLogged;

  OpusFrameEncoder(OpusCodec.Encoder encoder, int packetSamples) {
    this.encoder = encoder;
    padded = new short[packetSamples];
  }

  @Override
  public int rate() {
    return OpusCodec.ENCODER_RATE;
  }

  @Override
  public int frameSamples() {
    return padded.length;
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
      byte[] silence = silence(padded.length / OpusCodec.ENCODER_SAMPLES);
      into.copyFrom(silence, 0, silence.length);
    }
    return padded.length * 1000 / (OpusCodec.ENCODER_RATE / 1000);
  }

  /// A mono packet of this many 20 ms transform-mode frames, each with its silence flag set.
  private static byte[] silence(int frames) {
    var packet = ByteBuffer.allocate(2 + 2 * frames).put((byte) 0xdb).put((byte) frames);
    while (packet.hasRemaining()) {
      packet.putShort((short) 0xfffe);
    }
    return packet.array();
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
