package dev.antiphon.providers.doubao;

import dev.antiphon.providers.testing.doubao.Tones;
import io.github.jaredmdobson.concentus.OpusApplication;
import io.github.jaredmdobson.concentus.OpusDecoder;
import io.github.jaredmdobson.concentus.OpusEncoder;
import io.github.jaredmdobson.concentus.OpusException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// [Tones] as runs of Opus packets, in shapes that the simulator does not make.
final class OpusTones {
  private OpusTones() {}

  static List<byte[]> encode(int tone, int rate, int channels, int millis, int count)
      throws OpusException {
    var encoder = new OpusEncoder(rate, channels, OpusApplication.OPUS_APPLICATION_AUDIO);
    encoder.setForceChannels(channels);
    short[] mono = Tones.samples(tone, rate, millis * count);
    var all = new short[mono.length * channels];
    for (int i = 0; i < all.length; i++) {
      all[i] = mono[i / channels];
    }
    int frame = mono.length / count;
    var packets = new ArrayList<byte[]>();
    var packet = new byte[1275];
    for (int i = 0; i < count; i++) {
      int size = encoder.encode(all, i * frame * channels, frame, packet, 0, packet.length);
      packets.add(Arrays.copyOf(packet, size));
    }
    return packets;
  }

  /// The strongest tone in 20 ms packets.
  static int of(List<byte[]> packets) throws OpusException {
    var decoder = new OpusDecoder(48_000, 1);
    var samples = new short[960 * packets.size()];
    for (int i = 0; i < packets.size(); i++) {
      decoder.decode(packets.get(i), 0, packets.get(i).length, samples, 960 * i, 960, false);
    }
    return Tones.of(samples, 48_000);
  }
}
