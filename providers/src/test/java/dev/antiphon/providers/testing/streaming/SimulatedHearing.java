package dev.antiphon.providers.testing.streaming;

import dev.antiphon.media.internal.codec.Pcm;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/// Finds words in one stream of 16 kHz audio, 20 ms at a time. Audio from [#spell] holds its own
/// words, so a test can tell whose they are. Any other sound is the script's next transcript.
final class SimulatedHearing {
  static final int FRAME_MILLIS = 20;
  static final int FRAME_SAMPLES = 16 * FRAME_MILLIS;
  static final int WORD_MILLIS = 200;

  /// A spelt word is a run of one sample value: this, and its place in the vocabulary.
  private static final int FIRST_VALUE = 20_000;

  private static final CopyOnWriteArrayList<String> VOCABULARY = new CopyOnWriteArrayList<>();
  private static final int LOUD = 500;

  record Word(String text, int start, int end) {}

  /// Those that are not final yet.
  final List<Word> words = new ArrayList<>();

  int millis;
  int lastSoundMillis;
  private final Supplier<String> script;
  private final Deque<String> unsaid = new ArrayDeque<>();
  private boolean inScript;
  private int loudFrames;
  private int lastValue;

  SimulatedHearing(Supplier<String> script) {
    this.script = script;
  }

  static byte[] spell(String text) {
    String[] spelt = text.split(" ", -1);
    int length = 16 * WORD_MILLIS;
    var samples = new short[spelt.length * length];
    for (int i = 0; i < spelt.length; i++) {
      VOCABULARY.addIfAbsent(spelt[i]);
      short value = (short) (FIRST_VALUE + VOCABULARY.indexOf(spelt[i]));
      Arrays.fill(samples, i * length, (i + 1) * length - FRAME_SAMPLES, value);
    }
    return Pcm.toBytes(samples, 0, samples.length);
  }

  void hear(short[] frame) {
    int start = millis;
    millis += FRAME_MILLIS;
    int peak = 0;
    int least = Short.MAX_VALUE;
    for (short sample : frame) {
      peak = Math.max(peak, sample);
      least = Math.min(least, sample);
    }
    int value = least >= 0 && peak >= FIRST_VALUE ? peak : 0;
    if (value != 0 && value == lastValue && !words.isEmpty()) {
      Word begun = words.removeLast();
      words.add(new Word(begun.text(), begun.start(), millis));
    } else if (value != 0 && value != lastValue) {
      words.add(new Word(VOCABULARY.get(value - FIRST_VALUE), start, millis));
    } else if (value == 0 && peak > LOUD) {
      hearScript(start);
    }
    lastValue = value;
    lastSoundMillis = peak > LOUD ? millis : lastSoundMillis;
  }

  private void hearScript(int start) {
    if (!inScript) {
      inScript = true;
      loudFrames = 0;
      unsaid.addAll(List.of(script.get().split(" ", -1)));
    }
    if (++loudFrames % (WORD_MILLIS / FRAME_MILLIS) == 0 && !unsaid.isEmpty()) {
      words.add(new Word(unsaid.remove(), start, millis));
    }
  }

  /// The speaker has stopped, so the rest of a scripted transcript has been said.
  void endUtterance() {
    while (!unsaid.isEmpty()) {
      words.add(new Word(unsaid.remove(), lastSoundMillis - FRAME_MILLIS, lastSoundMillis));
    }
    inScript = false;
  }
}
