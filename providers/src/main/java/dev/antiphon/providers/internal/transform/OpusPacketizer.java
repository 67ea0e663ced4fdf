package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.OggOpusReader;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.OpusPackets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Makes mono 20 ms Opus packets. Input packets of that kind, bare or in Ogg, pass untouched. From
/// a route's first packet of another kind, the rest of it is transcoded, to keep it in order.
final class OpusPacketizer implements Packetizer {
  private static final AudioFormat BARE = AudioFormat.of(AudioFormat.Encoding.OPUS);
  private static final int PACKET_SAMPLES = OpusPackets.RATE / 50;
  private static final int MAX_PACKET_BYTES = 1_276;

  /// In a packet's first byte: zero for one mono frame, which is well formed whatever follows.
  private static final int STEREO_AND_FRAME_COUNT = 7;

  private final Consumer<byte[]> out;
  private final OggOpusReader.PacketHandler unpacked =
      (bytes, length, _) -> packet(bytes, 0, length);
  private @Nullable OggOpusReader ogg;
  private @Nullable Transcoder transcoder;

  OpusPacketizer(Consumer<byte[]> out) {
    this.out = out;
  }

  @Override
  public void write(AudioFormat format, byte[] bytes, int offset, int length)
      throws InterruptedException {
    switch (format.encoding()) {
      case OPUS -> packet(bytes, offset, length);
      case OGG_OPUS -> {
        if (ogg == null) {
          ogg = new OggOpusReader();
        }
        ogg.push(bytes, offset, length, unpacked);
      }
      default -> transcoder().write(format, bytes, offset, length);
    }
  }

  private void packet(byte[] bytes, int offset, int length) throws InterruptedException {
    if (transcoder != null
        || (bytes[offset] & STEREO_AND_FRAME_COUNT) != 0
        || length > MAX_PACKET_BYTES
        || OpusPackets.samples(bytes, offset, length) != PACKET_SAMPLES) {
      transcoder().write(BARE, bytes, offset, length);
    } else {
      out.accept(ogg == null ? bytes : Arrays.copyOfRange(bytes, offset, offset + length));
    }
  }

  private Transcoder transcoder() {
    if (transcoder == null) {
      transcoder = new Transcoder(out);
    }
    return transcoder;
  }

  @Override
  public void finish() throws InterruptedException {
    if (transcoder != null) {
      transcoder.finish();
    }
    if (ogg != null) {
      ogg.finish();
    }
  }

  @Override
  public void reset() {
    ogg = null;
    if (transcoder != null) {
      transcoder.close();
      transcoder = null;
    }
  }

  @Override
  public AudioFormat format() {
    return BARE;
  }

  @Override
  public long nanos(byte[] packet) {
    return 20_000_000;
  }

  @Override
  public byte[] silence() {
    return ComfortNoise.PACKET;
  }

  /// Encoded on first use. It is faint noise, because digital silence encodes to three bytes, which
  /// a service takes for a gap in transmission.
  private static final class ComfortNoise {
    static final byte[] PACKET = encode();

    private static byte[] encode() {
      var random = new Random(1);
      var noise = new short[OpusCodec.ENCODER_SAMPLES];
      for (int i = 0; i < noise.length; i++) {
        noise[i] = (short) (random.nextBoolean() ? 1 : -1);
      }
      var packets = new ArrayList<byte[]>();
      try (var transcoder = new Transcoder(packets::add)) {
        transcoder.emit(noise, noise.length);
      }
      return packets.getFirst();
    }
  }
}
