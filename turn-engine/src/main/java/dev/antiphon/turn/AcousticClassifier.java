package dev.antiphon.turn;

import java.time.Duration;
import java.util.List;

/// Judges from its sound whether a pause ends the user's turn.
///
/// One instance serves every call. It runs on the server's own few platform threads, so it should
/// compute and not wait. If it throws or is late, the turn goes on by its text.
public interface AcousticClassifier {
  int SAMPLE_RATE = 16_000;

  /// How much audio it is given, up to 8 s.
  Duration window();

  /// Returns, for each pause, the probability that the turn has ended.
  ///
  /// @param pauses each is the input's audio up to where the detector reported the pause, a little
  ///   way into the silence. It is no longer than the [#window], and shorter if the input is.
  double[] classify(List<short[]> pauses) throws Exception;
}
