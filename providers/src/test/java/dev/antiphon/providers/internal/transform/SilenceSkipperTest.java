package dev.antiphon.providers.internal.transform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.Pcm;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SilenceSkipperTest {
  private final Random random = new Random(1);
  private final List<byte[]> sent = new ArrayList<>();
  private final SilenceSkipper skipper =
      new SilenceSkipper(new PcmPacketizer(20, _ -> {}), sent::add);

  /// Offers noise of this root mean square, and returns the milliseconds that were dropped.
  private long offer(int level, int millis, boolean late) {
    long dropped = 0;
    for (int packet = 0; packet < millis / 20; packet++) {
      var samples = new short[320];
      for (int i = 0; i < samples.length; i++) {
        samples[i] = (short) (level * random.nextGaussian());
      }
      dropped += skipper.offer(Pcm.toBytes(samples, 0, samples.length), late);
    }
    return dropped / 1_000_000;
  }

  @ParameterizedTest(name = "in noise of {0}")
  @ValueSource(ints = {0, 30, 400})
  void aLongPauseKeepsItsStartAndItsEnd(int noise) {
    assertThat(offer(4_000, 3_000, true)).isZero();
    assertThat(offer(noise, 5_000, true)).isEqualTo(3_400);
    assertThat(offer(4_000, 200, true)).isZero();

    assertThat(sent).hasSize((3_000 + 1_500 + 100 + 200) / 20);
  }

  @Test
  void aQuietSpeakerLosesNothing() {
    for (int syllable = 0; syllable < 50; syllable++) {
      assertThat(offer(160, 160, true) + offer(40, 60, true)).isZero();
    }
    assertThat(sent).hasSize(50 * 11);
  }

  @Test
  void audioThatIsOnTimeLosesNothing() {
    assertThat(offer(0, 5_000, false)).isZero();
    assertThat(sent).hasSize(250);
  }
}
