package dev.antiphon.providers.internal.doubao;

import java.util.regex.Pattern;

/// Checks and converts what the adapters' `with…` methods are given.
public final class OptionValues {
  private static final Pattern HEADER_VALUE = Pattern.compile("[!-~]+");

  private OptionValues() {}

  public static String resourceId(String id) {
    if (!HEADER_VALUE.matcher(id.strip()).matches()) {
      throw new IllegalArgumentException(
          "The resource id is empty, or holds a space or a non-ASCII character");
    }
    return id.strip();
  }

  public static String notBlank(String value, String name) {
    if (value.isBlank()) {
      throw new IllegalArgumentException("The " + name + " is empty");
    }
    return value.strip();
  }

  /// The vendor's figure for a speed where 1 is normal. It goes from half to double.
  public static int speechRate(double speed) {
    return Math.clamp(Math.round((speed - 1) * 100), -50, 100);
  }
}
