package dev.antiphon.internal.audio.in;

import static dev.antiphon.testing.RoomAudio.PER_MILLI;
import static dev.antiphon.testing.RoomAudio.recording;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.audio.in.SpeechScan.Speech;
import dev.antiphon.providers.internal.vad.PlainSilero;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.testing.RoomAudio;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Real speech through the real voice model.
@NullMarked
class SpeechScanTest {
  private static final GateSettings SETTINGS = new GateSettings(0.5, 300, 256);

  private final VoiceModel model = new PlainSilero();

  private SpeechScan scan(short[] recording) {
    return SpeechScan.of(recording, model, SETTINGS);
  }

  @ParameterizedTest(name = "{0} at {1} dBFS, {2} dB over speech with gaps of {3} ms, phone: {4}")
  @CsvSource({
    "hello,       -16, 20,    0, false",
    "hello,       -16, 30, 1200, true",
    "hello,       -26, 20,    0, true",
    "austen-0880, -16, 20, 1200, true",
    "austen-0880, -26, 30,    0, false",
    "cards-003,   -21, 20, 1200, false",
    "cards-003,   -16, 30, 3000, true",
    "zh-complete, -26, 20,  600, false",
    "zh-complete, -16, 30,    0, true"
  })
  void onlyTheCallerIsHeardOverATelevision(
      String voice, int level, int below, int gapMillis, boolean telephone) throws Exception {
    var room = new RoomAudio(10_000).say(3_000, recording(voice), level);
    List<Speech> alone = scan(room.samples()).speech();
    room.television(0, RoomAudio.programme(), level - below, gapMillis);
    short[] mix = telephone ? room.overTelephone() : room.samples();

    SpeechScan scan = scan(mix);

    assertThat(scan.speech()).isNotEmpty();
    Speech first = scan.speech().getFirst();
    Speech last = scan.speech().getLast();
    assertThat(millis(first.startKnownAt() - alone.getFirst().startKnownAt())).isBetween(-100, 200);
    assertThat(millis(last.stopKnownAt() - alone.getLast().stopKnownAt())).isBetween(-300, 200);
    int from = (int) first.start() - 100 * PER_MILLI;
    int to = (int) last.stop();
    assertThat(energy(scan.audio(from, to)) / energy(Arrays.copyOfRange(mix, from, to)))
        .isGreaterThan(0.999);
    assertThat(energy(scan.audio(first.from(), first.start() - 160 * PER_MILLI))).isZero();
    assertThat(energy(scan.audio(to + 200 * PER_MILLI, to + 2_000 * PER_MILLI))).isZero();
  }

  @ParameterizedTest(name = "from {0} ms")
  @ValueSource(ints = {0, 2_000})
  void aLoneQuietCallerIsHeardWhole(int atMillis) throws Exception {
    short[] mix = new RoomAudio(8_000).say(atMillis, recording("austen-0930"), -46).overTelephone();

    SpeechScan scan = scan(mix);

    assertThat(scan.speech()).hasSize(1);
    Speech speech = scan.speech().getFirst();
    assertThat(speech.stopKnownAt()).isLessThan(7_500 * PER_MILLI);
    assertThat(energy(scan.audio(speech.from(), speech.stop())) / energy(mix)).isGreaterThan(0.98);
  }

  @ParameterizedTest(name = "gaps of {0} ms")
  @ValueSource(ints = {500, 2_500, 3_000})
  void aTelevisionWithGapsIsNoCaller(int gapMillis) throws Exception {
    var room = new RoomAudio(18_000).television(0, RoomAudio.programme(), -40, gapMillis);

    assertThat(scan(room.say(15_000, recording("cards-003"), -20).samples()).speech())
        .singleElement()
        .satisfies(speech -> assertThat(millis(speech.start())).isBetween(15_000, 15_400));
  }

  @ParameterizedTest(name = "{0} at {1} dBFS from {2} ms")
  @CsvSource({"austen-0880, -30, 0", "zh-complete, -30, 0", "cards-003, -33, 250"})
  void anOrdinaryCallerWhoSpeaksAtOnceStopsOnTime(String voice, int level, int atMillis)
      throws Exception {
    short[] mix = new RoomAudio(5_000).say(atMillis, recording(voice), level).samples();

    assertThat(scan(mix).speech().getLast().stopKnownAt())
        .isEqualTo(withoutLevels(mix).getLast().stopKnownAt());
  }

  @ParameterizedTest(name = "television: {0}")
  @ValueSource(booleans = {false, true})
  void aCallerMayDropTheirVoice(boolean television) throws Exception {
    short[] voice = recording("cards-003");
    var room = new RoomAudio(9_000).say(2_500, voice, -20).say(6_000, voice, -32);
    if (television) {
      room.television(0, RoomAudio.programme(), -40, 0);
    }

    List<Speech> speech = scan(room.samples()).speech();

    assertThat(speech).hasSize(2);
    assertThat(millis(speech.getLast().startKnownAt())).isBetween(6_000, 6_400);
    assertThat(millis(speech.getLast().stop())).isBetween(6_950, 7_500);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hello", "austen-0870", "cards-001", "zh-wait", "zh-backchannel"})
  void cleanSpeechIsFoundAsByTheModelAlone(String voice) throws Exception {
    short[] sound = recording(voice);
    short[] mix = new RoomAudio(3_000 + sound.length / PER_MILLI).say(2_000, sound, -26).samples();
    List<Speech> plain = withoutLevels(mix);

    SpeechScan scan = scan(mix);

    assertThat(scan.speech()).hasSameSizeAs(plain);
    for (int i = 0; i < plain.size(); i++) {
      Speech found = scan.speech().get(i);
      assertThat(millis(found.start() - plain.get(i).start())).isBetween(-320, 0);
      assertThat(found.startKnownAt()).isLessThanOrEqualTo(plain.get(i).startKnownAt());
      assertThat(found.stopKnownAt()).isEqualTo(plain.get(i).stopKnownAt());
    }
    assertThat(Arrays.mismatch(scan.audio(0, mix.length), mix)).isEqualTo(-1);
  }

  /// Playback pauses 300 ms after a start, or when that is known. A stock client then has some 170
  /// ms left to play.
  @Test
  void aSoftStartIsKnownInTimeToPausePlayback() throws Exception {
    short[] voice = recording("austen-0880");
    for (int at = 1_000; at < 1_032; at += 8) {
      Speech speech = scan(new RoomAudio(2_000).say(at, voice, -27).samples()).speech().getFirst();

      assertThat(millis(speech.start()) - at).isBetween(-32, 16);
      assertThat(millis(speech.startKnownAt()) - at).isLessThanOrEqualTo(330);
    }
  }

  private List<Speech> withoutLevels(short[] mix) {
    var speech = new ArrayList<Speech>();
    var gate =
        new SpeechGate(
            new SpeechGate.Listener() {
              private long start;
              private long startKnownAt;

              @Override
              public void speechStarted(long sample, long knownAt) {
                start = sample;
                startKnownAt = knownAt;
              }

              @Override
              public void speechStopped(long sample, long knownAt) {
                speech.add(new Speech(start, start, startKnownAt, sample, knownAt));
              }
            });
    VoiceModel.State[] state = {model.newState()};
    float[] score = new float[1];
    for (int end = 512; end <= mix.length; end += 512) {
      model.score(state, new short[][] {Arrays.copyOfRange(mix, end - 512, end)}, 1, score);
      gate.step(score[0], end, SETTINGS);
    }
    return speech;
  }

  private static int millis(long samples) {
    return (int) (samples / PER_MILLI);
  }

  private static double energy(short[] samples) {
    double sum = 0;
    for (short sample : samples) {
      sum += (double) sample * sample;
    }
    return sum;
  }
}
