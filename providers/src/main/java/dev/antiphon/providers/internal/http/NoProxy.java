package dev.antiphon.providers.internal.http;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The hosts that are reached directly: this machine, and those that `NO_PROXY` lists. No name is
/// looked up.
final class NoProxy {
  private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");
  private static final Pattern RANGE = Pattern.compile("(.*)/(\\d{1,3})");

  private final List<String> entries;

  NoProxy(String list) {
    entries =
        Pattern.compile("[,\\s]+")
            .splitAsStream("localhost," + list.toLowerCase(Locale.ROOT))
            .toList();
  }

  boolean covers(String host, int port) {
    String name = host.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    InetAddress address = literal(name);
    if (address != null && (address.isLoopbackAddress() || address.isAnyLocalAddress())) {
      return true;
    }
    for (String entry : entries) {
      Matcher withPort = WITH_PORT.matcher(entry);
      if (withPort.matches() && Integer.parseInt(withPort.group(2)) != port) {
        continue;
      }
      String hosts = withPort.matches() ? withPort.group(1) : entry;
      if (hosts.equals("*") || (address == null ? isUnder(name, hosts) : isIn(address, hosts))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isUnder(String name, String entry) {
    String domain = entry.replaceFirst("^\\*?\\.", "");
    return name.equals(domain) || name.endsWith("." + domain);
  }

  private static boolean isIn(InetAddress address, String entry) {
    Matcher range = RANGE.matcher(entry);
    if (!range.matches()) {
      return address.equals(literal(entry));
    }
    InetAddress network = literal(range.group(1));
    byte[] bytes = address.getAddress();
    return network != null
        && network.getAddress().length == bytes.length
        && new BigInteger(1, bytes).xor(new BigInteger(1, network.getAddress())).bitLength()
            <= 8 * bytes.length - Integer.parseInt(range.group(2));
  }

  private static @Nullable InetAddress literal(String host) {
    try {
      return InetAddress.ofLiteral(host);
    } catch (IllegalArgumentException _) {
      return null;
    }
  }
}
