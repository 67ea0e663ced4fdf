package dev.antiphon.providers.testing.doubao;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Renders tones in the output format that a session asked for.
final class Voice {
  enum Format {
    OGG,
    INT16,
    FLOAT32,
    /// An ID3 tag and frames of silence: there is no encoder here.
    MP3
  }

  private record Key(int tone, int rate, Format format) {}

  private static final Map<Key, byte[]> FRAMES = new ConcurrentHashMap<>();
  private static final byte[] ID3 =
      Arrays.copyOf(HexFormat.of().parseHex("49443304000000000020"), 42);
  private static final List<Integer> MP3_RATES =
      List.of(44_100, 48_000, 32_000, 22_050, 24_000, 16_000, 11_025, 12_000, 8000);

  private final Format format;
  private final int rate;
  private int streams;
  private OggWriter ogg = new OggWriter(0);
  private boolean tagged;

  Voice(Format format, int rate) {
    this.format = format;
    this.rate = rate;
  }

  /// What follows is a new Ogg stream, with its own headers.
  synchronized void restart() {
    ogg = new OggWriter(++streams);
  }

  /// `millis` is rounded up to whole 20 ms frames.
  synchronized byte[] render(int tone, int millis, boolean last) {
    int frames = Math.ceilDiv(millis, 20);
    if (format == Format.OGG) {
      return ogg.write(Tones.opus(tone), frames, last);
    }
    var out = new ByteArrayOutputStream();
    if (format == Format.MP3) {
      frames = Math.ceilDiv(millis * rate / 1000, rate < 32_000 ? 576 : 1152);
      out.write(ID3, 0, tagged ? 0 : ID3.length);
      tagged = true;
    }
    byte[] frame = FRAMES.computeIfAbsent(new Key(tone % Tones.COUNT, rate, format), Voice::frame);
    for (int i = 0; i < frames; i++) {
      out.writeBytes(frame);
    }
    return out.toByteArray();
  }

  private static byte[] frame(Key key) {
    if (key.format() == Format.MP3) {
      return silentMp3(key.rate());
    }
    if (key.format() == Format.INT16) {
      return Tones.pcm(key.tone(), key.rate(), 20);
    }
    short[] samples = Tones.samples(key.tone(), key.rate(), 20);
    var floats = ByteBuffer.allocate(4 * samples.length).order(ByteOrder.LITTLE_ENDIAN);
    for (short sample : samples) {
      floats.putFloat(sample / 32768f);
    }
    return floats.array();
  }

  /// Layer III, mono, 32 kbit/s, in whichever MPEG version has the rate.
  private static byte[] silentMp3(int rate) {
    int index = MP3_RATES.indexOf(rate);
    int version = new int[] {3, 2, 0}[index / 3];
    int bitRate = version == 3 ? 1 : 4;
    return ByteBuffer.allocate((version == 3 ? 144 : 72) * 32_000 / rate)
        .putInt(0xffe300c0 | version << 19 | bitRate << 12 | (index % 3) << 10)
        .array();
  }
}
