package dev.antiphon.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/// Tokens that need no store: any node with the same secret accepts them, also after a restart.
///
/// A token is `EXPIRY.SIGNATURE`, at most 64 characters that are safe in a header or a URL. It does
/// not hold its subject, which the client must state beside it. Immutable.
public final class SignedTokens {
  private final String secret;

  public SignedTokens(String secret) {
    this.secret = secret;
  }

  /// For a server with no secret of its own. The tokens last as long as the set of keys does or, if
  /// it is empty, as long as this object.
  public static SignedTokens derivedFrom(Set<String> keys) {
    return new SignedTokens(
        keys.isEmpty() ? UUID.randomUUID().toString() : String.join(",", new TreeSet<>(keys)));
  }

  /// A token that never expires.
  public String issue(String purpose, String subject) {
    return issue(purpose, subject, Instant.MAX);
  }

  public String issue(String purpose, String subject, Instant expiry) {
    return token(purpose, subject, expiry.getEpochSecond());
  }

  /// Whether this was issued for the purpose and subject, and has not expired.
  public boolean accepts(String token, String purpose, String subject) {
    long expiry;
    try {
      expiry = Long.parseLong(token, 0, Math.max(0, token.indexOf('.')), 10);
    } catch (NumberFormatException _) {
      return false;
    }
    byte[] expected = token(purpose, subject, expiry).getBytes(UTF_8);
    return MessageDigest.isEqual(expected, token.getBytes(UTF_8))
        && Instant.now().getEpochSecond() < expiry;
  }

  private String token(String purpose, String subject, long expiry) {
    String signed = expiry + ":" + purpose.length() + ":" + purpose + subject;
    byte[] signature = Hmac.sha256(secret, signed);
    return expiry + "." + Base64.getUrlEncoder().withoutPadding().encodeToString(signature);
  }
}
