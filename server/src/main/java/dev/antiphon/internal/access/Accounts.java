package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Account;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// One account for each API key, or [Account#LOCAL] if there are none. Immutable.
final class Accounts {
  private record Key(Account account, String text, Fingerprint fingerprint) {
    @Override
    public String toString() {
      return account.id();
    }
  }

  /// Is compared in a time that says nothing about either key.
  private static final class Fingerprint {
    private final byte[] hash;

    Fingerprint(String key) {
      hash = Hmac.sha256("antiphon-account", key);
    }

    boolean matches(Fingerprint other) {
      return MessageDigest.isEqual(hash, other.hash);
    }
  }

  private final List<Key> keys;

  /// @param apiKeys in the order that the operator listed them
  Accounts(Collection<String> apiKeys) {
    keys = apiKeys.stream().map(Accounts::key).toList();
  }

  /// The id is in every journal, so how it is derived can never change.
  private static Key key(String text) {
    var fingerprint = new Fingerprint(text);
    String id = "key_" + HexFormat.of().formatHex(fingerprint.hash, 0, 8);
    return new Key(new Account(id), text, fingerprint);
  }

  boolean isKeyless() {
    return keys.isEmpty();
  }

  @Nullable Account ofKey(String presented) {
    var fingerprint = new Fingerprint(presented);
    Account found = null;
    for (Key key : keys) {
      if (key.fingerprint().matches(fingerprint)) {
        found = key.account();
      }
    }
    return presented.isEmpty() ? null : found;
  }

  /// What only the account's holder knows, or null if there is no such account.
  @Nullable String keyOf(Account account) {
    if (isKeyless()) {
      return account.equals(Account.LOCAL) ? account.id() : null;
    }
    return keys.stream()
        .filter(key -> key.account().equals(account))
        .map(Key::text)
        .findFirst()
        .orElse(null);
  }

  Set<Account> readableBy(Account account) {
    return isKeyless() || keys.getFirst().account().equals(account)
        ? Set.of(account, Account.LINES)
        : Set.of(account);
  }
}
