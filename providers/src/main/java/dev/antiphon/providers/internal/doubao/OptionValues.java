package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.AudioFormat;
import java.util.regex.Pattern;

/// Checks and converts what the adapters' `with…` methods are given.
public final class OptionValues {
  private static final Pattern HEADER_VALUE = Pattern.compile("[!-~]+");

  private OptionValues() {}

  /// The message never quotes the value, which may be a key.
  public static String headerValue(String value, String name) {
    if (!HEADER_VALUE.matcher(value.strip()).matches()) {
      throw new IllegalArgumentException(
          "The " + name + " is empty, or holds a space or a non-ASCII character");
    }
    return value.strip();
  }

  public static AudioFormat opusOrPcm(AudioFormat.Encoding encoding, int pcmRate) {
    return switch (encoding) {
      case OPUS -> AudioFormat.of(encoding);
      case PCM -> AudioFormat.pcm(pcmRate);
      default ->
          throw new IllegalArgumentException("The output must be OPUS or PCM, not " + encoding);
    };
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
