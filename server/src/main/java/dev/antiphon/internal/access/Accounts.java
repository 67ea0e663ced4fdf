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
  @SuppressWarnings("ArrayRecordComponent") // Keys are never compared whole.
  private record Key(Account account, String text, byte[] hash) {
    @Override
    public String toString() {
      return account.id();
    }
  }

  private final List<Key> keys;

  /// @param apiKeys in the order that the operator listed them
  Accounts(Collection<String> apiKeys) {
    keys = apiKeys.stream().map(Accounts::key).toList();
  }

  /// The id is in every journal, so how it is derived can never change.
  private static Key key(String text) {
    byte[] hash = hash(text);
    return new Key(new Account("key_" + HexFormat.of().formatHex(hash, 0, 8)), text, hash);
  }

  private static byte[] hash(String key) {
    return Hmac.sha256("antiphon-account", key);
  }

  boolean isKeyless() {
    return keys.isEmpty();
  }

  /// Compares hashes, and all of them, so that its time says nothing about any key.
  @Nullable Account ofKey(String presented) {
    byte[] hash = hash(presented);
    Account found = null;
    for (Key key : keys) {
      if (MessageDigest.isEqual(key.hash(), hash)) {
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
