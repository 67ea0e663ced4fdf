package dev.antiphon.internal.audio.in;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Times count windows of 32 ms. `50x-20` is 50 windows of speech at -20 dBFS, `50n-20` the same of
/// a noise, and `50` silence. `3..9@5,17` is speech from 3 to 9, whose start was known at 5 and
/// whose stop at 17.
@NullMarked
class CallerGateTest implements CallerGate.Listener {
  private static final GateSettings SETTINGS = new GateSettings(0.5, 300, 256);

  private final List<String> speech = new ArrayList<>();
  private long start;
  private long startKnownAt;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a caller may speak at once         | 50x-20 20                               | 0..50@3,58
          a quiet one who does is heard late | 50x-40 130                              | 0..50@168,168
          an ordinary one is not             | 50x-27 20                               | 0..50@3,58
          from their first word              | 20x-30 30x-20 20                        | 0..50@21,58
          even in steady noise               | 50x-40 130n-45                          | 0..50@168,168
          a quiet one who waits is not late  | 70 50x-50 20                            | 70..120@73,128
          a television is no caller          | 500x-40                                 | ''
          nor is one with gaps               | 60x-40 60 60x-40 60 60x-40 60           | ''
          nor one with gaps of three seconds | 60x-40 110 60x-40 110 60x-40 110        | ''
          nor one that the model loses       | 60x-40 30n-40 5 30n-40 5 30n-40 60x-40  | ''
          a caller speaks over it            | 100x-40 50x-20 200x-40                  | 100..153@103,161
          and it then pauses                 | 100x-38 50x-20 100x-38 130              | 100..153@103,161
          or has a louder syllable           | 100x-39 50x-20 50x-39 5x-36.5 50x-39    | 100..153@103,161
          a word is said just after it began | 20x-40 9x-20 200x-40                    | 0..36@22,59
          before it has been heard alone     | 50x-20 200x-40                          | 0..57@3,80
          a quiet caller does so             | 50x-46 200x-66                          | 0..57@80,80
          it is turned on later              | 70x-20 20 200x-40 130                   | 0..70@3,78
          it was taken for the caller        | 70 100x-40 50x-20 300x-40               | 70..227@73,300
          a voice drops by 12 dB             | 50x-20 20 200x-32 20                    | 0..50@3,58 70..270@73,278
          and over a television              | 100x-40 50x-20 50x-40 50x-32 50x-40     | 100..153@103,161 200..253@203,261
          a bang in speech raises nothing    | 70 20x-40 2x-3 20x-40 20 50x-42 20      | 70..112@73,120 132..182@135,190
          a shout hides no ordinary voice    | 70 70x-2 20 50x-22 20                   | 70..140@73,148 160..210@163,218
          nor a quiet one                    | 70 30x-40 9 25x-9 9 30x-40 9            | 70..100@73,108 109..134@112,142 143..173@146,181
          a long one does, only once         | 70 30x-40 9 40x-9 9 30x-40 130 30x-40 9 | 70..100@73,108 109..149@112,157 158..188@306,306 318..348@321,356
          a laugh ends a sentence            | 70 70x-30 20x-8 100 60x-30 100          | 70..160@73,168 260..320@263,328
          or is in the middle of one         | 70 40x-38 16x-12 150x-38 20             | 70..276@73,284
          or of the call's opening words     | 40x-23 16x-1 150x-28 20                 | 0..206@3,214
          or comes before any word           | 70 20x-8 60 60x-30 60                   | 70..90@73,98 150..210@153,218
          or over a television               | 100x-66 20x-8 40x-66 120x-36 20x-66     | 100..123@103,131 160..283@163,291
          as the call begins, it only delays | 20x-8 60 60x-30 130                     | 0..20@3,28 80..140@258,258
          a long laugh loses no request      | 70 70x-38 45x-8 20 60x-38 130           | 70..185@73,193 205..265@383,383
          even if it is most of a sentence   | 70 20x-38 55x-8 20 60x-38 130           | 70..145@73,153 165..225@343,343
          a caller moves away                | 70x-20 480 50x-45 130                   | 0..70@3,78 550..600@718,718
          a television does not become them  | 100x-50 70x-20 500 50x-50 150           | 100..170@103,178
          nor does a louder line of it       | 100x-50 70x-20 200 250x-54 50x-47 150   | 100..170@103,178
          but they may move away over it     | 100x-60 70x-20 500 50x-45 130           | 100..170@103,178 670..720@838,838
          one shout bars no voice for good   | 50x-40 20x-12 500 50x-40 130            | 50..70@52,78 570..620@738,738
          a soft start counts                | 70 8n-50 50x-25 20                      | 70..128@79,136
          steady noise is no soft start      | 70 20n-50 50x-25 20                     | 90..140@93,148
          """)
  void findsTheCallersSpeech(String story, String heard, String found) {
    assertThat(hear(heard)).isEqualTo(found);
  }

  @Test
  void aSteadyCallerIsHeardOnTimeAfterOneShortLoudSound() {
    var random = new Random(1);
    for (int i = 0; i < 500; i++) {
      int level = random.nextInt(-50, -19);
      int turns = random.nextInt(3, 7);
      int loudTurn = random.nextInt(turns - 1);
      var call = new StringBuilder("70");
      var expected = new ArrayList<String>();
      for (int turn = 0, at = 70; turn < turns; turn++) {
        int from = at;
        for (int part = 0; part < 3; part++) {
          boolean loud = turn == loudTurn && part == 1;
          int windows = loud ? random.nextInt(3, 29) : random.nextInt(3) * random.nextInt(4, 60);
          windows = part == 1 ? Math.max(windows, 3) : windows;
          call.append(" " + windows + "x" + (loud ? random.nextInt(-15, -1) : level));
          at += windows;
        }
        expected.add(from + ".." + at + "@" + (from + 3) + "," + (at + 8));
        int gap = random.nextInt(12, 200);
        call.append(" " + gap);
        at += gap;
      }

      assertThat(hear(call.toString())).as("%s", call).isEqualTo(String.join(" ", expected));
    }
  }

  @Test
  void speech30DecibelsDownStartsNoTurnOnceTheCallerHasBeenHeardWithIt() {
    var random = new Random(2);
    for (int i = 0; i < 200; i++) {
      int level = random.nextInt(-28, -9);
      int before = random.nextInt(50, 200);
      var call = new StringBuilder(before + "x" + (level - 30));
      call.append(" " + random.nextInt(35, 150) + "x" + level);
      for (int line = 0; line < 30; line++) {
        call.append(" " + random.nextInt(300));
        call.append(" " + random.nextInt(5, 200) + "x" + (level - 30 + random.nextInt(-3, 4)));
      }

      assertThat(hear(call + " 200")).as("%s", call).matches(before + "\\.\\.\\S+");
    }
  }

  private String hear(String heard) {
    speech.clear();
    var gate = new CallerGate(this);
    long end = 0;
    for (String stretch : heard.split(" ", -1)) {
      String[] parts = stretch.split("[xn]", -1);
      float level = parts.length > 1 ? Float.parseFloat(parts[1]) : RecentWindows.SILENCE;
      for (int i = Integer.parseInt(parts[0]); i > 0; i--) {
        end += 512;
        gate.step(stretch.contains("x") ? 0.9f : 0, level, end, SETTINGS);
      }
    }
    return String.join(" ", speech) + (startKnownAt == 0 ? "" : " and a start");
  }

  @Override
  public void speechStarted(long sample, long knownAt) {
    start = sample / 512;
    startKnownAt = knownAt / 512;
  }

  @Override
  public void speechStopped(long sample, long knownAt) {
    speech.add(start + ".." + sample / 512 + "@" + startKnownAt + "," + knownAt / 512);
    startKnownAt = 0;
  }

  @Override
  public void mute(long from, long to) {}

  @Override
  public void unmuteFrom(long position) {}
}
