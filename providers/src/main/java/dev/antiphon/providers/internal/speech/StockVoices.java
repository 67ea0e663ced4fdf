package dev.antiphon.providers.internal.speech;

import java.util.Set;

/// OpenAI's own voice names. Stock clients send one unasked, and other providers do not have them.
public final class StockVoices {
  private static final Set<String> NAMES =
      Set.of(
          "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse"
              .split(" ", -1));

  private StockVoices() {}

  /// The voice that a client asked for, or `configured` if it named none or one of OpenAI's.
  public static String choose(String asked, String configured) {
    return asked.isEmpty() || NAMES.contains(asked) ? configured : asked;
  }
}
