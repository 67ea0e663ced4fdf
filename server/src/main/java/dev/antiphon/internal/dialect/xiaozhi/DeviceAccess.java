package dev.antiphon.internal.dialect.xiaozhi;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.access.GuessThrottle;
import dev.antiphon.internal.access.Origins;
import dev.antiphon.internal.access.SignedTokens;
import dev.antiphon.internal.settings.MacAddress;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import java.util.HashSet;
import java.util.Set;

/// Decides which devices get a token, and which may call. Any thread may use it.
public final class DeviceAccess {
  private static final System.Logger LOG = System.getLogger(DeviceAccess.class.getName());
  private static final String PURPOSE = "xiaozhi";

  /// Anyone can invent ids, which must fill neither the heap nor the log.
  static final int MAX_LOGGED = 1_000;

  private final ListedDevices listed;
  private final boolean open;
  private final SignedTokens tokens;
  private final GuessThrottle guesses;
  private final Set<String> logged = new HashSet<>();

  /// @param listed if there are any, they hold on loopback too
  /// @param reachable whether anything but this machine may reach the server
  public DeviceAccess(
      ListedDevices listed, boolean reachable, SignedTokens tokens, GuessThrottle guesses) {
    this.listed = listed;
    this.tokens = tokens;
    this.guesses = guesses;
    open = !reachable && listed.isEmpty();
  }

  /// Whether [#admit] accepts a device's id without a token.
  boolean isOpenTo(Handshake request) {
    return open && Origins.isFromThisMachine(request);
  }

  String issueToken(Handshake request) throws Refusal {
    String id = claimedId(request);
    String client = clientHash(request);
    if (!isOpenTo(request)) {
      checkListed(id, client);
      if (client.isEmpty()) {
        throw refused(id, "it sent no Client-Id.");
      }
      if (!confirmBinding(id, client)) {
        throw new Refusal(503, "The server's database does not answer. Try again shortly.");
      }
    }
    return tokens.issue(PURPOSE, id + client);
  }

  /// Returns the id of a device that may call.
  String admit(Handshake request) throws Refusal {
    String id = claimedId(request);
    if (isOpenTo(request)) {
      return id;
    }
    String client = clientHash(request);
    boolean hasToken = tokens.accepts(AccessPolicy.bearer(request), PURPOSE, id + client);
    checkListed(id, client);
    if (!hasToken || client.isEmpty()) {
      throw refused(
          id, "its token is missing or out of date. Restart the device, so that it fetches one.");
    }
    // While the database is down the token will do, so that calls go on.
    var _ = confirmBinding(id, client);
    return id;
  }

  private void checkListed(String id, String client) throws Refusal {
    if (!listed.has(id)) {
      throw refused(id, "it is not listed. To admit it, " + howToList(id, client));
    }
  }

  /// Returns false if the binding cannot be looked up.
  private boolean confirmBinding(String id, String client) throws Refusal {
    String bound = listed.bind(id, client);
    if (bound != null && !bound.equals(client)) {
      throw refused(
          id, "it is bound to another Client-Id. If you have erased it, " + howToList(id, client));
    }
    return bound != null;
  }

  private static String howToList(String id, String client) {
    return "list %s in %s."
        .formatted(client.isEmpty() ? id : id + "=" + client, Setting.XIAOZHI_DEVICES);
  }

  /// Empty if the device sent no `Client-Id`.
  private static String clientHash(Handshake request) {
    String clientId = requireNonNullElse(request.header("Client-Id"), "").strip();
    return clientId.isEmpty() ? "" : ListedDevices.hash(clientId);
  }

  private static String claimedId(Handshake request) throws Refusal {
    if (Origins.isForeignPage(request)) {
      throw new Refusal(403, "This path is for devices, not for web pages from other hosts.");
    }
    return MacAddress.parse(requireNonNullElse(request.header("Device-Id"), ""))
        .orElseThrow(
            () ->
                new Refusal(
                    400, "The header Device-Id must be a MAC address, such as 02:00:00:ab:cd:ef."));
  }

  /// The client is not told why, or it could find out which ids are listed.
  private Refusal refused(String id, String why) {
    logOnce("The xiaozhi device " + id + " was refused: " + why);
    return guesses.delayed(new Refusal(403, "The device was refused. The server's log says why."));
  }

  private synchronized void logOnce(String message) {
    if (logged.size() < MAX_LOGGED && logged.add(message)) {
      String last =
          logged.size() == MAX_LOGGED ? " No more refusals are logged until a restart." : "";
      LOG.log(System.Logger.Level.WARNING, message + last);
    }
  }
}
