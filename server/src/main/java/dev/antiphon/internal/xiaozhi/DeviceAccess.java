package dev.antiphon.internal.xiaozhi;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.access.Origins;
import dev.antiphon.internal.access.SignedTokens;
import dev.antiphon.internal.settings.MacAddress;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
import dev.antiphon.internal.wire.WireJson;
import java.util.HashSet;
import java.util.Set;

/// Decides which devices get a token, and which may call. Any thread may use it.
public final class DeviceAccess {
  private static final System.Logger LOG = System.getLogger(DeviceAccess.class.getName());
  private static final String PURPOSE = "xiaozhi";
  private static final String UNLISTED = "it is not in " + Setting.XIAOZHI_DEVICES + ".";

  /// Anyone can invent ids, which must fill neither the heap nor the log.
  static final int MAX_LOGGED = 1_000;

  private final Set<String> listed;
  private final boolean open;
  private final SignedTokens tokens;
  private final Set<String> logged = new HashSet<>();

  /// @param listed ids as [MacAddress] spells them. If there are any, they hold on loopback too.
  /// @param reachable whether anything but this machine may reach the server
  public DeviceAccess(Set<String> listed, boolean reachable, SignedTokens tokens) {
    this.listed = Set.copyOf(listed);
    this.tokens = tokens;
    open = !reachable && listed.isEmpty();
  }

  /// Whether [#admit] takes a device's word for its id.
  boolean isOpenTo(Handshake request) {
    return open && Origins.isFromThisMachine(request);
  }

  String issueToken(Handshake request) throws Refusal {
    String id = claimedId(request);
    if (!isOpenTo(request) && !listed.contains(id)) {
      throw refused(id, UNLISTED);
    }
    return tokens.issue(PURPOSE, id);
  }

  /// Returns the id of a device that may call.
  String admit(Handshake request) throws Refusal {
    String id = claimedId(request);
    if (isOpenTo(request)) {
      return id;
    }
    boolean hasToken = tokens.accepts(AccessPolicy.bearer(request), PURPOSE, id);
    if (!listed.contains(id)) {
      throw refused(id, UNLISTED);
    }
    if (!hasToken) {
      throw refused(
          id, "its token is missing or out of date. Restart the device, so that it fetches one.");
    }
    return id;
  }

  private static String claimedId(Handshake request) throws Refusal {
    if (Origins.isForeignPage(request)) {
      throw WireJson.refusal(403, "This path is for devices, not for web pages from other hosts.");
    }
    return MacAddress.parse(requireNonNullElse(request.header("Device-Id"), ""))
        .orElseThrow(
            () ->
                WireJson.refusal(
                    400, "The header Device-Id must be a MAC address, such as 02:00:00:ab:cd:ef."));
  }

  /// Logs why, unless it has been logged before. The client is not told, or it could find out which
  /// ids are listed.
  private synchronized Refusal refused(String id, String why) {
    String message = "The xiaozhi device " + id + " was refused: " + why;
    if (logged.size() < MAX_LOGGED && logged.add(message)) {
      String last =
          logged.size() == MAX_LOGGED ? " No more refusals are logged until a restart." : "";
      LOG.log(System.Logger.Level.WARNING, message + last);
    }
    return WireJson.refusal(403, "The device was refused. The server's log says why.");
  }
}
