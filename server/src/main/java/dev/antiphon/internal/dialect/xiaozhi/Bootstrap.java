package dev.antiphon.internal.dialect.xiaozhi;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.PublicUrl;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.transport.Bodies;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import io.helidon.http.HeaderNames;
import io.helidon.webserver.http.HttpRouting;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.net.URI;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Answers the "OTA" request that a device makes at boot, with the socket's address and a token. It
/// offers no firmware, pairing or MQTT.
public record Bootstrap(DeviceAccess access, @Nullable PublicUrl publicUrl) {
  public static final List<String> PATHS = List.of("/xiaozhi/ota/", "/xiaozhi/ota");
  private static final Pattern HOST = Pattern.compile("[A-Za-z0-9._-]{1,253}(:\\d{1,5})?");

  private static final String ABOUT =
      """
      This is where xiaozhi devices ask Antiphon how to connect.

      Enter this page's address as the OTA URL on the device's Wi-Fi setup page, and restart it.
      If the device is refused, the server's log has its entry: add that to %s.
      """
          .formatted(Setting.XIAOZHI_DEVICES);

  public void addRoutes(HttpRouting.Builder routes) {
    for (String path : PATHS) {
      routes.post(path, this::answer).get(path, this::explain).head(path, this::explain);
    }
  }

  private void explain(ServerRequest request, ServerResponse response) {
    String advice;
    try {
      advice = "Devices will be told to call " + socketUrl(request);
    } catch (Refusal _) {
      advice = "Devices cannot use this address: they need a host name or an IPv4 address.";
    }
    Bodies.sendText(request, response, ABOUT + "\n" + advice);
  }

  /// The body only describes the hardware, and is not needed.
  private void answer(ServerRequest request, ServerResponse response) throws Refusal {
    response.header("Cache-Control", "no-store");
    String token = access.issueToken(Handshake.of(request));
    ObjectNode reply = WireJson.object();
    // A key that is left out would keep the value from the device's last server.
    reply
        .putObject("websocket")
        .put("url", socketUrl(request))
        .put("token", token)
        .put("version", Framing.V1.version);
    var now = OffsetDateTime.now(ZoneId.systemDefault());
    reply
        .putObject("server_time")
        .put("timestamp", now.toInstant().toEpochMilli())
        .put("timezone_offset", now.getOffset().getTotalSeconds() / 60);
    response.header("Content-Type", "application/json").send(reply.toString());
  }

  /// The firmware takes a URL's first colon after the scheme for the port's.
  private String socketUrl(ServerRequest request) throws Refusal {
    if (publicUrl == null) {
      Matcher host = HOST.matcher(request.headers().first(HeaderNames.HOST).orElse(""));
      if (!host.matches()) {
        throw new Refusal(
            400,
            "The header Host must be a name or an IPv4 address, unless "
                + Setting.PUBLIC_URL
                + " is set.");
      }
      // The firmware may leave the port out of the header.
      String port = host.group(1) == null ? ":" + request.localPeer().port() : "";
      return (request.isSecure() ? "wss://" : "ws://") + host.group() + port + XiaozhiEndpoint.PATH;
    }
    URI base = publicUrl.base();
    if (base.getHost().contains(":") || (base.getPort() < 0 && base.getRawPath().contains(":"))) {
      throw new Refusal(
          500, "Devices can use no colon in " + Setting.PUBLIC_URL + " before its port.");
    }
    return publicUrl.socket(XiaozhiEndpoint.PATH);
  }
}
