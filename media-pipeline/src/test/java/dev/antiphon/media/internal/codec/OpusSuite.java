package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.internal.codec.Signals.level;
import static dev.antiphon.media.internal.codec.Signals.middle;
import static dev.antiphon.media.internal.codec.Signals.peak;
import static dev.antiphon.media.internal.codec.Signals.snr;
import static dev.antiphon.media.internal.codec.Signals.tone;
import static dev.antiphon.media.internal.codec.Streams.fixture;
import static dev.antiphon.media.internal.codec.Streams.packets;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What both Opus codecs must do.
abstract class OpusSuite {
  private static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);

  private final FramePool frames = new FramePool(1);

  abstract OpusCodec codec();

  @AfterEach
  void noFrameLeaked() {
    frames.close();
  }

  List<byte[]> encode(FrameEncoder encoder, short[] pcm) {
    var packets = new ArrayList<byte[]>();
    for (int at = 0; at < pcm.length; at += encoder.frameSamples()) {
      int count = Math.min(encoder.frameSamples(), pcm.length - at);
      Frame frame = frames.acquire();
      assertThat(encoder.encode(Arrays.copyOfRange(pcm, at, at + count), count, frame))
          .isEqualTo(encoder.frameSamples() / 24 * 1000);
      var packet = new byte[frame.length()];
      frame.copyTo(packet, 0);
      frame.release();
      assertThat(OpusPackets.samples(packet, 0, packet.length))
          .isEqualTo(2 * encoder.frameSamples());
      packets.add(packet);
    }
    return packets;
  }

  List<byte[]> encode(OpusCodec codec, short[] pcm) {
    try (var encoder = FrameEncoder.open(OPUS, codec)) {
      return encode(encoder, pcm);
    }
  }

  short[] decode(OpusCodec codec, List<byte[]> packets, int rate) throws InterruptedException {
    var out = new Collected();
    try (var decoder = AudioDecoder.open(OPUS, rate, codec, frames)) {
      for (byte[] packet : packets) {
        decoder.decode(packet, 0, packet.length, out);
      }
      decoder.finish(out);
    }
    return out.samples();
  }

  @ParameterizedTest
  @ValueSource(ints = {8_000, 16_000, 22_050, 24_000, 48_000})
  void aToneSurvivesARoundTrip(int rate) throws Exception {
    short[] heard = decode(codec(), encode(codec(), tone(400, 24_000, 12_000)), rate);
    // The codec's delay of 2.5 ms is one whole cycle.
    assertThat(snr(middle(tone(400, rate, rate / 2)), middle(heard))).isGreaterThan(20);
  }

  @ParameterizedTest
  @ValueSource(ints = {8_000, 12_000, 16_000, 24_000, 44_100, 48_000})
  void hybridPacketsKeepTheirLevelAtEveryRate(int rate) throws Exception {
    List<byte[]> packets = packets(fixture("300hz-hybrid.opus"));
    assertThat(packets.stream().map(packet -> (packet[0] & 0xff) >> 3)).containsOnly(13); // Hybrid.
    assertThat(level(middle(decode(codec(), packets, rate)), 300, rate)).isBetween(0.9, 1.1);
  }

  @Test
  void stereoPacketsAreMixedDown() throws Exception {
    List<byte[]> packets = packets(fixture("440hz-stereo.opus"));
    assertThat(packets).anyMatch(packet -> (packet[0] & 4) != 0);
    assertThat(level(middle(decode(codec(), packets, 16_000)), 440, 16_000)).isBetween(0.9, 1.1);
  }

  @Test
  void aPacketMayLast120Milliseconds() throws Exception {
    byte[] single = encode(codec(), tone(400, 24_000, 960)).getLast();
    var packet = new ByteArrayOutputStream();
    packet.writeBytes(new byte[] {(byte) (single[0] | 3), 6});
    for (int i = 0; i < 6; i++) {
      packet.write(single, 1, single.length - 1);
    }
    short[] heard = decode(codec(), List.of(packet.toByteArray()), 16_000);
    assertThat(heard).hasSize(1_920);
    assertThat(heard).isEqualTo(decode(codec(), Collections.nCopies(6, single), 16_000));
  }

  @Test
  void aShortFrameIsPaddedWithSilence() {
    short[] partial = tone(400, 24_000, 580);
    assertThat(encode(codec(), partial))
        .containsExactlyElementsOf(encode(codec(), Arrays.copyOf(partial, 960)));
  }

  @Test
  void noOldAudioLeaksPastAReset() throws Exception {
    try (var encoder = FrameEncoder.open(OPUS, codec())) {
      encode(encoder, tone(400, 24_000, 2_400));
      encoder.reset();
      assertThat(peak(decode(codec(), encode(encoder, new short[960]), 24_000))).isLessThan(3);
    }
  }

  @Test
  void nearSilenceGivesValidPackets() throws Exception {
    var random = new Random(18);
    var pcm = new short[24_000 * 6];
    for (int i = 0; i < pcm.length; i += 1 + random.nextInt(1 + i / 100)) {
      pcm[i] = (short) (random.nextBoolean() ? 1 : -1);
    }
    short[] heard = decode(codec(), encode(codec(), pcm), 24_000);
    assertThat(heard).hasSameSizeAs(pcm);
    assertThat(peak(heard)).isLessThan(50);
  }

  @Test
  void packetsMayLast60MillisecondsAndTheLastIsPadded() throws Exception {
    try (var encoder = FrameEncoder.opus(codec(), 60)) {
      List<byte[]> packets = encode(encoder, tone(400, 24_000, 12_000));
      assertThat(packets).hasSize(9);
      short[] heard = decode(codec(), packets, 24_000);
      assertThat(snr(middle(tone(400, 24_000, 12_000)), middle(Arrays.copyOf(heard, 12_000))))
          .isGreaterThan(20);
      assertThat(peak(Arrays.copyOfRange(heard, 12_600, 12_960))).isLessThan(200);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {480, 1_440})
  void anEncoderFailureCostsOneSilentFrameAndAReset(int samples) throws Exception {
    OpusCodec.Encoder real = codec().encoder(samples);
    var failsUntilReset =
        new OpusCodec.Encoder() {
          private boolean broken = true;

          @Override
          public void encode(short[] pcm, Frame into) {
            if (broken) {
              throw new OpusEncodingException("a simulated failure", null);
            }
            real.encode(pcm, into);
          }

          @Override
          public void reset() {
            broken = false;
          }

          @Override
          public void close() {
            real.close();
          }
        };
    try (var encoder = new OpusFrameEncoder(failsUntilReset, samples)) {
      short[] heard = decode(codec(), encode(encoder, tone(400, 24_000, 10 * samples)), 48_000);
      assertThat(heard).hasSize(20 * samples);
      assertThat(peak(Arrays.copyOf(heard, 2 * samples))).isZero();
      assertThat(level(middle(heard), 400, 48_000)).isBetween(0.9, 1.1);
    }
  }

  @Test
  void aBadPacketIsNamedAndCostsOnlyItself() throws Exception {
    List<byte[]> good = encode(codec(), tone(400, 24_000, 2_400));
    Map<String, byte[]> bad =
        Map.of(
            "is empty", new byte[0],
            "limit is 2048", new byte[2_049],
            "2 bytes is corrupt", new byte[] {(byte) 0xfb, 63},
            "4 bytes is corrupt", new byte[] {(byte) 0xf9, 1, 2, 3});
    var out = new Collected();
    try (var decoder = AudioDecoder.open(OPUS, 16_000, codec(), frames)) {
      for (byte[] packet : good) {
        bad.forEach(
            (cause, bytes) ->
                assertThatThrownBy(() -> decoder.decode(bytes, 0, bytes.length, out))
                    .isInstanceOf(BadAudioException.class)
                    .hasMessageContaining(cause));
        decoder.decode(packet, 0, packet.length, out);
      }
      decoder.finish(out);
    }
    assertThat(out.samples()).isEqualTo(decode(codec(), good, 16_000));
  }

  @Test
  void randomPacketsAreDecodedOrRefused() throws Exception {
    int refused = 0;
    try (var decoder = AudioDecoder.open(OPUS, 16_000, codec(), frames)) {
      for (int seed = 0; seed < 1_000; seed++) {
        byte[] packet = Streams.random(seed * 7_919L, 1 + seed % 200);
        try {
          decoder.decode(packet, 0, packet.length, (_, _, _) -> {});
        } catch (BadAudioException e) {
          assertThat(e.failure().code()).isEqualTo("invalid_audio");
          refused++;
        }
      }
    }
    assertThat(refused).isBetween(100, 900);
  }

  @Test
  void theFrameIsBackInThePoolBeforeTheSinkRuns() throws Exception {
    byte[] packet = encode(codec(), new short[480]).getFirst();
    var onLoan = new ArrayList<Integer>();
    try (var decoder = AudioDecoder.open(OPUS, 48_000, codec(), frames)) {
      decoder.decode(packet, 0, packet.length, (_, _, _) -> onLoan.add(frames.onLoan()));
    }
    assertThat(onLoan).containsExactly(0);
  }

  @ParameterizedTest
  @CsvSource({"440hz-stereo.opus, 440, 4000, 20", "300hz-hybrid.opus, 300, 8000, 10"})
  void anOggFileKeepsItsLengthAndTiming(String file, int hertz, int samples, double minSnr)
      throws Exception {
    var ogg = AudioFormat.of(AudioFormat.Encoding.OGG_OPUS);
    try (var decoder = AudioDecoder.open(ogg, 16_000, codec(), frames)) {
      short[] heard = Streams.decode(decoder, fixture(file), 7);
      assertThat(snr(tone(hertz, 16_000, samples), heard)).isGreaterThan(minSnr);
    }
  }
}
