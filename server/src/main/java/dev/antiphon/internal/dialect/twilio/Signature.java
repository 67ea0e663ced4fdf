package dev.antiphon.internal.dialect.twilio;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.internal.access.Hmac;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Checks `X-Twilio-Signature` against an account's auth token and shared keys.
final class Signature {
  static final String HEADER = "X-Twilio-Signature";

  private static final Pattern ORIGIN =
      Pattern.compile("(?<host>(?:http|ws)(?<secure>s?)://[^/]*?)(?<port>:\\d+)?(?=/)");

  private final List<String> secrets;

  Signature(List<String> secrets) {
    this.secrets = List.copyOf(secrets);
  }

  /// Tries each secret with both hashes, so the header that names them is not needed.
  ///
  /// @param url with a path
  /// @param fields a form's [Form#signedText], or empty
  boolean matches(String presented, String url, String fields) {
    return Stream.of(url + fields, withPortToggled(url) + fields)
        .flatMap(text -> secrets.stream().flatMap(secret -> signatures(secret, text)))
        .map(Base64.getEncoder()::encode)
        .anyMatch(expected -> MessageDigest.isEqual(expected, presented.getBytes(UTF_8)));
  }

  private static Stream<byte[]> signatures(String secret, String text) {
    return Stream.of(Hmac.sha1(secret, text), Hmac.sha256(secret, text));
  }

  /// Twilio signs some URLs with their port and some without.
  private static String withPortToggled(String url) {
    Matcher origin = ORIGIN.matcher(url);
    if (!origin.lookingAt()) {
      return url;
    }
    String usualPort = origin.group("secure").isEmpty() ? ":80" : ":443";
    return origin.group("host")
        + (origin.group("port") == null ? usualPort : "")
        + url.substring(origin.end());
  }
}
