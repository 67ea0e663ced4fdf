package dev.antiphon.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.internal.socket.Handshake;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/// Checks an upgrade against the API keys. Immutable.
///
/// A server without keys listens on loopback only, where the danger is a web page in the user's own
/// browser, so there the page's origin must be loopback too.
public final class AccessPolicy {
  private static final String BEARER = "Bearer ";

  /// Browsers cannot set a header on a WebSocket, so they offer the key as a subprotocol.
  private static final String KEY_SUBPROTOCOL = "openai-insecure-api-key.";

  private static final Pattern LOOPBACK_ORIGIN =
      Pattern.compile(
          "(https?|wss?)://(([a-z0-9.-]+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d{1,5})?",
          Pattern.CASE_INSENSITIVE);

  /// The answer to an upgrade; each dialect words its own refusal.
  public enum Verdict {
    ALLOWED,
    WRONG_KEY,
    FOREIGN_ORIGIN
  }

  private final List<byte[]> keyDigests;

  public AccessPolicy(Set<String> apiKeys) {
    keyDigests = apiKeys.stream().map(AccessPolicy::digest).toList();
  }

  public Verdict check(Handshake handshake) {
    if (keyDigests.isEmpty()) {
      return hasNoForeignOrigin(handshake) ? Verdict.ALLOWED : Verdict.FOREIGN_ORIGIN;
    }
    return isKey(bearer(handshake)) || isKey(offeredKey(handshake))
        ? Verdict.ALLOWED
        : Verdict.WRONG_KEY;
  }

  /// Whether a request to a loopback server shows no sign of a tunnel, a proxy or a foreign page.
  public static boolean isFromThisMachine(Handshake request) {
    return hasNoForeignOrigin(request)
        && LOOPBACK_ORIGIN.matcher("http://" + request.header("Host")).matches()
        && request.header("Forwarded") == null
        && request.header("X-Forwarded-For") == null;
  }

  private static boolean hasNoForeignOrigin(Handshake request) {
    String origin = request.header("Origin");
    return origin == null || LOOPBACK_ORIGIN.matcher(origin).matches();
  }

  /// The credential in the `Authorization` header, or empty.
  public static String bearer(Handshake handshake) {
    String header = handshake.header("Authorization");
    return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        ? header.substring(BEARER.length()).strip()
        : "";
  }

  private static String offeredKey(Handshake handshake) {
    return handshake.subprotocols().stream()
        .filter(offer -> offer.startsWith(KEY_SUBPROTOCOL))
        .map(offer -> offer.substring(KEY_SUBPROTOCOL.length()))
        .findFirst()
        .orElse("");
  }

  /// Compares digests, and all of them, so that the time taken says nothing about any key.
  private boolean isKey(String presented) {
    byte[] digest = digest(presented);
    boolean found = false;
    for (byte[] known : keyDigests) {
      found |= MessageDigest.isEqual(known, digest);
    }
    return found && !presented.isEmpty();
  }

  private static byte[] digest(String key) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
