package dev.antiphon.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/// Keyed hashes of text in UTF-8.
public final class Hmac {
  private Hmac() {}

  public static byte[] sha1(String key, String text) {
    return of("HmacSHA1", key, text);
  }

  public static byte[] sha256(String key, String text) {
    return of("HmacSHA256", key, text);
  }

  private static byte[] of(String algorithm, String key, String text) {
    try {
      Mac mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec(key.getBytes(UTF_8), algorithm));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + algorithm, e);
    }
  }
}
