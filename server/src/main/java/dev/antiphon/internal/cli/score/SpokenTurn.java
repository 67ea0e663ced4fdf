package dev.antiphon.internal.cli.score;

import java.util.List;

/// One turn of a caller's, as the detector, the recogniser and the acoustic classifier find it.
/// Times are milliseconds into its audio.
public interface SpokenTurn {
  /// From one onset to its stop, and when the detector reported each.
  record Speech(long start, long startKnown, long stop, long stopKnown) {}

  /// In order, with a pause inside the turn between each and the next.
  List<Speech> speech();

  /// When its last word ends.
  long endMillis();

  /// The words from one stretch of speech through another.
  String text(int first, int last) throws InterruptedException;

  /// The probability that the pause after `last` ends the turn, or NaN if nothing judges that.
  double sound(int first, int last) throws InterruptedException;
}
