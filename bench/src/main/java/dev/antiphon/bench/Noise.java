package dev.antiphon.bench;

import java.util.SplittableRandom;

/// Audio for a stage that only carries it.
public final class Noise {
  private Noise() {}

  public static byte[] bytes(int count) {
    var bytes = new byte[count];
    new SplittableRandom(1).nextBytes(bytes);
    return bytes;
  }
}
