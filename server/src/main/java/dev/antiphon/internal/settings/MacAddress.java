package dev.antiphon.internal.settings;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/// Reads a device's id, so that two spellings of one are equal.
public final class MacAddress {
  private static final Pattern PAIRS = Pattern.compile("\\p{XDigit}{2}([:-]\\p{XDigit}{2}){5}");

  private MacAddress() {}

  /// In lower case with colons, or empty if the text is no MAC address.
  public static Optional<String> parse(String text) {
    return Optional.of(text.strip())
        .filter(PAIRS.asMatchPredicate())
        .map(pairs -> pairs.toLowerCase(Locale.ROOT).replace('-', ':'));
  }
}
