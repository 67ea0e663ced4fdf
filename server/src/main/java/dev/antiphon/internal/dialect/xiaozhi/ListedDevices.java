package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.internal.access.Hmac;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// The MAC addresses that may call, and the `Client-Id` that each is bound to: the listed one, or
/// else the first that was seen. A `Client-Id` is a device's only secret, so only its hash is
/// stored or logged. Any thread may use it.
public final class ListedDevices {
  private static final String HASH_PREFIX = "hash:";

  /// Keeps the first contacts, for every node and across restarts.
  @FunctionalInterface
  public interface Store {
    /// Binds the device unless it is bound already. Returns the hash that it is bound to, or null
    /// if the store does not answer.
    @Nullable String bind(String mac, String clientHash) throws InterruptedException;
  }

  private final Set<String> macs = new HashSet<>();
  private final Map<String, String> bound = new ConcurrentHashMap<>();
  private final Store store;

  /// @param entries as [Setting#XIAOZHI_DEVICES] gives them
  public ListedDevices(Set<String> entries, Store store) {
    this.store = store;
    for (String entry : entries) {
      String[] parts = entry.split("=", 2);
      macs.add(parts[0]);
      if (parts.length == 2) {
        bound.put(parts[0], parts[1].startsWith(HASH_PREFIX) ? parts[1] : hash(parts[1]));
      }
    }
  }

  static String hash(String clientId) {
    byte[] hash = Hmac.sha256("antiphon-device", clientId.toLowerCase(Locale.ROOT));
    return HASH_PREFIX + HexFormat.of().formatHex(hash, 0, 16);
  }

  boolean isEmpty() {
    return macs.isEmpty();
  }

  boolean has(String mac) {
    return macs.contains(mac);
  }

  /// As [Store#bind], for a listed device.
  @Nullable String bind(String mac, String clientHash) {
    String known = bound.get(mac);
    if (known != null) {
      return known;
    }
    try {
      String stored = store.bind(mac, clientHash);
      if (stored != null) {
        bound.put(mac, stored);
      }
      return stored;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt(); // The connection is being aborted.
      return null;
    }
  }
}
