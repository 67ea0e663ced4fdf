package dev.antiphon.internal.call;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/// Makes ids such as `item_3f9c…`. They are unique, but not secret.
public final class Ids {
  private Ids() {}

  public static String next(String prefix) {
    var random = ThreadLocalRandom.current();
    var hex = HexFormat.of();
    return prefix + '_' + hex.toHexDigits(random.nextLong()) + hex.toHexDigits(random.nextInt());
  }
}
