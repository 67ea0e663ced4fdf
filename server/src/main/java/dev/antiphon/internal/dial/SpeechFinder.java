package dev.antiphon.internal.dial;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import dev.antiphon.media.internal.codec.Resampler;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/// Finds where the speech in a recording begins, pauses and ends.
public final class SpeechFinder {
  private static final int MODEL_RATE = 16_000;
  private static final int MILLI = Remark.RATE / 1000;
  private static final int WINDOW = WINDOW_SAMPLES * Remark.RATE / MODEL_RATE;
  private static final float STARTS_SPEECH = 0.5f;
  private static final float CONTINUES_SPEECH = 0.35f;
  private static final int ONSET_WINDOWS = 3;
  private static final int LONG_PAUSE = 250 * MILLI;
  private static final int MARGIN = 400 * MILLI;
  private static final int BLOCK = 10 * MILLI;

  /// A server may cut speech that runs on for this long without a pause.
  private static final int MONOLOGUE = 60_000 * MILLI;

  /// The model's score falls up to this long after the voice has stopped.
  private static final int MODEL_LAG = 200 * MILLI;

  /// 30 dB below the loudest block.
  private static final double AUDIBLE_SHARE = 0.001;

  private record Span(int start, int end) {}

  private final VoiceModel model;

  public SpeechFinder(VoiceModel model) {
    this.model = model;
  }

  /// The turn that these samples at [Remark#RATE] hold, or empty if there is no speech.
  public Optional<Remark> find(short[] recording) throws InterruptedException {
    short[] padded = new short[MARGIN + recording.length + MARGIN];
    System.arraycopy(recording, 0, padded, MARGIN, recording.length);
    List<Span> speech = spans(scores(padded));
    if (speech.isEmpty()) {
      return Optional.empty();
    }
    boolean mayBeSplit =
        speech.getLast().end() - speech.getFirst().start() > MONOLOGUE
            || IntStream.range(1, speech.size())
                .anyMatch(i -> speech.get(i).start() - speech.get(i - 1).end() >= LONG_PAUSE);
    int from = Math.max(0, speech.getFirst().start() - MARGIN);
    short[] kept = Arrays.copyOfRange(padded, from, speech.getLast().end() + MARGIN);
    return Optional.of(
        new Remark(kept, lastSound(kept, speech.getLast().end() - from), mayBeSplit));
  }

  private float[] scores(short[] samples) throws InterruptedException {
    var narrow = ShortBuffer.allocate(samples.length);
    new Resampler(Remark.RATE, MODEL_RATE).process(samples, 0, samples.length, narrow::put);
    narrow.flip();
    VoiceModel.State[] state = {model.newState()};
    short[][] window = new short[1][WINDOW_SAMPLES];
    float[] score = new float[1];
    float[] scores = new float[narrow.remaining() / WINDOW_SAMPLES];
    for (int i = 0; i < scores.length; i++) {
      narrow.get(window[0]);
      model.score(state, window, 1, score);
      scores[i] = score[0];
    }
    return scores;
  }

  private static List<Span> spans(float[] scores) {
    var spans = new ArrayList<Span>();
    for (int i = 0; i < scores.length; i++) {
      int first = i;
      while (i < scores.length
          && scores[i] >= (i - first < ONSET_WINDOWS ? STARTS_SPEECH : CONTINUES_SPEECH)) {
        i++;
      }
      if (i - first >= ONSET_WINDOWS) {
        spans.add(new Span(first * WINDOW, i * WINDOW));
      }
    }
    return spans;
  }

  /// Takes the model's lag off the end, which would otherwise flatter the latency.
  private static int lastSound(short[] samples, int modelEnd) {
    double loudest = 0;
    for (int end = modelEnd; end >= BLOCK; end -= BLOCK) {
      loudest = Math.max(loudest, energyBefore(samples, end));
    }
    int end = modelEnd;
    while (end > Math.max(BLOCK, modelEnd - MODEL_LAG)
        && energyBefore(samples, end) < loudest * AUDIBLE_SHARE) {
      end -= BLOCK;
    }
    return end;
  }

  private static double energyBefore(short[] samples, int end) {
    double sum = 0;
    for (int i = Math.max(0, end - BLOCK); i < end; i++) {
      sum += (double) samples[i] * samples[i];
    }
    return sum;
  }
}
