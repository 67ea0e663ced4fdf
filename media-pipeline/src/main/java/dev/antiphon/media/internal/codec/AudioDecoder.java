package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.ring.FramePool;

/// Turns pushed bytes of one format into mono samples at one rate.
///
/// Bytes may be cut anywhere, and the samples are the same; only bare Opus takes exactly one packet
/// a call. Input of any length passes through a fixed amount of scratch.
///
/// **Threads.** One thread at a time calls every method, [#close] included.
///
/// **Bad input.** A bad Opus packet costs only itself. A damaged WAV, MP3 or Ogg stream is refused
/// from that point, with the same exception, until [#finish].
public interface AudioDecoder extends AutoCloseable {

  /// A decoder that borrows one of `frames` while it decodes a bare Opus packet.
  static AudioDecoder open(AudioFormat format, int outRate, OpusCodec opus, FramePool frames) {
    Resampler.checkRate(outRate);
    return switch (format.encoding()) {
      case PCM -> new RawDecoder(SampleType.INT16, format.rate(), format.channels(), outRate);
      case PCMU -> new RawDecoder(SampleType.MU_LAW, format.rate(), format.channels(), outRate);
      case PCMA -> new RawDecoder(SampleType.A_LAW, format.rate(), format.channels(), outRate);
      case OPUS -> new OpusPacketDecoder(opus.decoder(outRate), outRate, frames);
      case OGG_OPUS -> new ContainerDecoder(() -> new OggOpusStream(opus, outRate));
      case MP3 -> new ContainerDecoder(() -> new Mp3Stream(outRate));
      case WAV -> new ContainerDecoder(() -> new WavStream(outRate));
    };
  }

  /// A decoder with the best Opus codec and a frame of its own.
  static AudioDecoder open(AudioFormat format, int outRate) {
    // Looking for libopus is slow, and a restricted operation, so only Opus does it.
    boolean opus =
        format.encoding() == AudioFormat.Encoding.OPUS
            || format.encoding() == AudioFormat.Encoding.OGG_OPUS;
    return open(format, outRate, opus ? OpusCodec.best() : OpusCodec.concentus(), new FramePool(1));
  }

  /// Hands `out` all the samples that these bytes complete.
  ///
  /// @throws BadAudioException if they cannot be decoded
  void decode(byte[] bytes, int offset, int length, PcmSink out) throws InterruptedException;

  /// Hands `out` the tail and starts a new stream, even if it throws.
  ///
  /// @throws BadAudioException if a container was cut inside its headers or an Ogg page, or held
  ///   only tags. A stream of no bytes is not an error, and half a sample is dropped.
  void finish(PcmSink out) throws InterruptedException;

  @Override
  void close();
}
