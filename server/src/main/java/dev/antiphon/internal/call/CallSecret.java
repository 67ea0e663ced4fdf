package dev.antiphon.internal.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;

/// What proves a right to a call. The call's id is its digest, so any node can check it with
/// nothing shared or stored. It is no record, so that printing it shows nothing.
public final class CallSecret {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String text;

  public CallSecret(String text) {
    this.text = text;
  }

  public static CallSecret random() {
    var bytes = new byte[24];
    RANDOM.nextBytes(bytes);
    return new CallSecret(HexFormat.of().formatHex(bytes));
  }

  public String text() {
    return text;
  }

  public String callId() {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return "call_" + HexFormat.of().formatHex(digest, 0, 12);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
