package dev.antiphon.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.internal.call.Account;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/// Short-lived credentials that are derived from an API key and need no storage. Any thread may use
/// it.
///
/// A secret is `ek_ACCOUNT-SEALED`: its expiry and session, deflated and then encrypted with
/// AES-GCM under a key that is derived from the account's own. So its holder can neither read nor
/// alter it, no other key can make one, and it ends with that key.
public final class ClientSecrets {
  /// With the other subprotocols, it fits the 8 KiB that proxies allow a header.
  public static final int MAX_LENGTH = 7_000;

  /// Before it is deflated.
  public static final int MAX_SESSION_BYTES = 64 * 1024;

  private static final Pattern FORM = Pattern.compile("ek_(\\w+)-([\\w-]{48,})");
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecureRandom random = new SecureRandom();
  private final Accounts accounts;
  private final String tokenSecret;

  /// @param id its nonce, which stays the same however its base64 is spelled
  record Opened(Account account, String id, Instant expiry, String session) {}

  ClientSecrets(Accounts accounts, String tokenSecret) {
    this.accounts = accounts;
    this.tokenSecret = tokenSecret;
  }

  /// Returns null if the session passes [#MAX_SESSION_BYTES], or the secret [#MAX_LENGTH].
  public @Nullable String mint(Account account, Instant expiry, String session) {
    byte[] text = session.getBytes(UTF_8);
    if (text.length > MAX_SESSION_BYTES) {
      return null;
    }
    byte[] plain =
        ByteBuffer.allocate(Long.BYTES + text.length)
            .putLong(expiry.getEpochSecond())
            .put(text)
            .array();
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    try (var deflated = new DeflaterInputStream(new ByteArrayInputStream(plain))) {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, account, nonce).doFinal(deflated.readAllBytes());
      byte[] whole =
          ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array();
      String secret =
          "ek_"
              + account.id()
              + "-"
              + Base64.getUrlEncoder().withoutPadding().encodeToString(whole);
      return secret.length() > MAX_LENGTH ? null : secret;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot seal a client secret", e);
    }
  }

  /// Returns null unless it was minted with a key that is still listed. It may have expired.
  @Nullable Opened open(String secret) {
    Matcher parts = FORM.matcher(secret);
    if (secret.length() > MAX_LENGTH || !parts.matches()) {
      return null;
    }
    var account = new Account(parts.group(1));
    try {
      byte[] whole = Base64.getUrlDecoder().decode(parts.group(2));
      byte[] deflated =
          cipher(Cipher.DECRYPT_MODE, account, Arrays.copyOf(whole, NONCE_BYTES))
              .doFinal(whole, NONCE_BYTES, whole.length - NONCE_BYTES);
      try (var inflated = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
        var plain = ByteBuffer.wrap(inflated.readNBytes(Long.BYTES + MAX_SESSION_BYTES));
        Instant expiry = Instant.ofEpochSecond(plain.getLong());
        return new Opened(
            account,
            HexFormat.of().formatHex(whole, 0, NONCE_BYTES),
            expiry,
            UTF_8.decode(plain).toString());
      }
    } catch (GeneralSecurityException | IOException | RuntimeException _) {
      return null;
    }
  }

  private Cipher cipher(int mode, Account account, byte[] nonce) throws GeneralSecurityException {
    String key = accounts.keyOf(account);
    if (key == null) {
      throw new GeneralSecurityException("No such account");
    }
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(Hmac.sha256(key, "client-secret:" + tokenSecret), "AES"),
        new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }
}
