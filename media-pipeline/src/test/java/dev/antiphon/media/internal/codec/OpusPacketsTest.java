package dev.antiphon.media.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpusPacketsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "SILK 10 ms, 00, 480",
    "SILK 60 ms, 58, 2880",
    "hybrid 10 ms, 60, 480",
    "hybrid 20 ms, 78, 960",
    "CELT 2.5 ms, 80, 120",
    "CELT 20 ms in stereo, fc, 960",
    "two equal frames, f9, 1920",
    "two unequal frames, fa, 1920",
    "three counted frames with flags, 83c3, 360",
    "a count of zero, fb00, 960",
    "a missing count, fb, 960",
    "nothing, '', 0"
  })
  void readsTheDuration(String story, String hex, int samples) {
    byte[] padded = HexFormat.of().parseHex("ff" + hex + "ff");
    assertThat(OpusPackets.samples(padded, 1, padded.length - 2)).isEqualTo(samples);
  }
}
