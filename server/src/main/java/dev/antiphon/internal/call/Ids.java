package dev.antiphon.internal.call;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/// Makes ids such as `item_3f9c…`. They are unique, but not secret.
public final class Ids {
  private Ids() {}

  public static String next(String prefix) {
    return next(prefix, ThreadLocalRandom.current());
  }

  public static String next(String prefix, RandomGenerator random) {
    var hex = HexFormat.of();
    return prefix + '_' + hex.toHexDigits(random.nextLong()) + hex.toHexDigits(random.nextInt());
  }
}
