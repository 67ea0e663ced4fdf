package dev.antiphon.media.internal.codec;

import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;

/// Decodes bare Opus packets. Each crosses to the codec in a pooled frame, which is back in the
/// pool before the sink runs, so a sink that blocks holds none.
final class OpusPacketDecoder implements AudioDecoder {
  private final OpusCodec.Decoder decoder;
  private final FramePool frames;
  private final Resampler resampler;

  /// As long as the longest packet so far; most clients never pass 20 ms.
  private short[] pcm;

  OpusPacketDecoder(OpusCodec.Decoder decoder, int outRate, FramePool frames) {
    this.decoder = decoder;
    this.frames = frames;
    resampler = new Resampler(decoder.rate(), outRate);
    pcm = new short[decoder.rate() / 50];
  }

  @Override
  public void decode(byte[] bytes, int offset, int length, PcmSink out)
      throws InterruptedException {
    if (length > Frame.CAPACITY) {
      throw new BadAudioException(
          "The Opus packet has " + length + " bytes, and the limit is " + Frame.CAPACITY);
    }
    int duration = OpusPackets.samples(bytes, offset, length);
    if (duration > OpusPackets.MAX_SAMPLES) {
      throw OpusPackets.corrupt(length, null);
    }
    int needed = duration * decoder.rate() / OpusPackets.RATE;
    if (pcm.length < needed) {
      pcm = new short[needed];
    }
    int count;
    Frame frame = frames.acquire();
    try {
      frame.copyFrom(bytes, offset, length);
      count = decoder.decode(frame.memory(), length, pcm);
    } finally {
      frame.release();
    }
    resampler.process(pcm, 0, count, out);
  }

  @Override
  public void finish(PcmSink out) throws InterruptedException {
    decoder.reset();
    resampler.flush(out);
  }

  @Override
  public void close() {
    decoder.close();
  }
}
