package dev.antiphon.internal.cli.score;

import dev.antiphon.internal.audio.in.GateSettings;
import dev.antiphon.internal.audio.in.SpeechScan;
import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.vendor.TrialRequests;
import dev.antiphon.media.Recognizer;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.turn.AcousticClassifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A [SpokenTurn] in real audio. Each question goes to the recogniser or the classifier once,
/// however often the turn is played.
final class RecordedTurn implements SpokenTurn {
  /// As in a call: the audio after the last speech that still goes to the recogniser.
  private static final int TAIL_SAMPLES = 200 * Samples.PER_MILLI;

  /// What listens to recordings.
  record Listeners(
      VoiceModel detector,
      GateSettings gate,
      Recognizer recognizer,
      Duration limit,
      @Nullable AcousticClassifier acoustic) {}

  private final SpeechScan scan;
  private final List<SpeechScan.Speech> found;
  private final long endMillis;
  private final Listeners listeners;
  private final Map<List<Integer>, String> texts = new HashMap<>();
  private final Map<List<Integer>, Double> sounds = new HashMap<>();

  private RecordedTurn(
      SpeechScan scan, List<SpeechScan.Speech> found, long endMillis, Listeners listeners) {
    this.scan = scan;
    this.found = found;
    this.endMillis = endMillis;
    this.listeners = listeners;
  }

  /// The turns of a recording: one, unless labels divide it. A turn may have no speech.
  static List<SpokenTurn> in(
      short[] recording, List<TurnLabels.TurnEnd> ends, Listeners listeners) {
    // The detector needs silence after the last word.
    short[] padded = Arrays.copyOf(recording, recording.length + Samples.RATE);
    SpeechScan scan = SpeechScan.of(padded, listeners.detector(), listeners.gate());
    List<SpeechScan.Speech> all = scan.speech();
    if (ends.isEmpty()) {
      long end = all.isEmpty() ? 0 : Samples.toMillis(all.getLast().stop());
      return List.of(new RecordedTurn(scan, all, end, listeners));
    }
    var turns = new ArrayList<SpokenTurn>();
    long from = 0;
    for (TurnLabels.TurnEnd end : ends) {
      long after = from;
      List<SpeechScan.Speech> own =
          all.stream()
              .filter(speech -> Samples.toMillis(speech.stop()) > after)
              .filter(speech -> Samples.toMillis(speech.start()) < end.fromMillis())
              .toList();
      turns.add(new RecordedTurn(scan, own, end.fromMillis(), listeners));
      from = Math.max(end.toMillis(), own.isEmpty() ? 0 : Samples.toMillis(own.getLast().stop()));
    }
    return turns;
  }

  @Override
  public List<Speech> speech() {
    return found.stream()
        .map(
            each ->
                new Speech(
                    Samples.toMillis(each.start()),
                    Samples.toMillis(each.startKnownAt()),
                    Samples.toMillis(each.stop()),
                    Samples.toMillis(each.stopKnownAt())))
        .toList();
  }

  @Override
  public long endMillis() {
    return endMillis;
  }

  @Override
  public String text(int first, int last) throws InterruptedException {
    String text = texts.get(List.of(first, last));
    if (text == null) {
      short[] audio = scan.audio(found.get(first).from(), found.get(last).stop() + TAIL_SAMPLES);
      text = TrialRequests.transcribe(listeners.recognizer(), audio, listeners.limit());
      texts.put(List.of(first, last), text);
    }
    return text;
  }

  @Override
  public double sound(int first, int last) {
    AcousticClassifier acoustic = listeners.acoustic();
    return acoustic == null
        ? Double.NaN
        : sounds.computeIfAbsent(List.of(first, last), _ -> classify(acoustic, first, last));
  }

  private double classify(AcousticClassifier acoustic, int first, int last) {
    long to = found.get(last).stopKnownAt();
    long from = to - acoustic.window().toMillis() * Samples.PER_MILLI;
    try {
      return acoustic.classify(List.of(scan.audio(Math.max(from, found.get(first).from()), to)))[0];
    } catch (Exception e) {
      throw new IllegalStateException("The acoustic classifier failed: " + e.getMessage(), e);
    }
  }
}
