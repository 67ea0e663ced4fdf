package dev.antiphon.media.internal.codec;

import dev.antiphon.media.internal.ring.Frame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/// Decodes Ogg Opus at 48 kHz, the rate in which its start and end are trimmed.
final class OggOpusStream implements ContainerDecoder.Parser, OggOpusReader.PacketHandler {
  private final OggOpusReader reader = new OggOpusReader();
  private final OpusCodec.Decoder decoder;
  private final Resampler resampler;
  private final short[] pcm = new short[OpusPackets.MAX_SAMPLES];

  /// Not a pooled frame, because a file's packets may be larger than one.
  private MemorySegment packet = Arena.ofAuto().allocate(Frame.CAPACITY);

  private PcmSink out = (_, _, _) -> {};
  private int toSkip;
  private float gain = 1;

  OggOpusStream(OpusCodec opus, int outRate) {
    decoder = opus.decoder(OpusPackets.RATE);
    resampler = new Resampler(OpusPackets.RATE, outRate);
  }

  @Override
  public void push(byte[] bytes, int offset, int length, PcmSink sink) throws InterruptedException {
    out = sink;
    reader.push(bytes, offset, length, this);
  }

  @Override
  public void begin(int preSkip, float fileGain) {
    decoder.reset();
    toSkip = preSkip;
    gain = fileGain;
  }

  @Override
  public void packet(byte[] bytes, int length, int playable) throws InterruptedException {
    if (length > packet.byteSize()) {
      packet = Arena.ofAuto().allocate(OggOpusReader.MAX_PACKET_BYTES);
    }
    MemorySegment.copy(bytes, 0, packet, ValueLayout.JAVA_BYTE, 0, length);
    int end = Math.min(playable, decoder.decode(packet, length, pcm));
    int start = Math.min(toSkip, end);
    toSkip -= start;
    if (gain != 1) {
      for (int i = start; i < end; i++) {
        pcm[i] = Pcm.round(pcm[i] * gain);
      }
    }
    resampler.process(pcm, start, end - start, out);
  }

  @Override
  public void end(PcmSink sink) throws InterruptedException {
    resampler.flush(sink);
    reader.finish();
  }

  @Override
  public void close() {
    decoder.close();
  }
}
