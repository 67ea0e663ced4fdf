package dev.antiphon.internal.twilio;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.socket.Accepted;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
import dev.antiphon.internal.socket.SocketEndpoint;
import java.util.Map;

/// Serves `/twilio/stream`.
public final class StreamEndpoint implements SocketEndpoint {
  public static final String PATH = "/twilio/stream";

  /// About 24 s of audio, where Twilio sends 20 ms.
  private static final int MAX_MESSAGE_BYTES = 256 * 1024;

  private final CallGate calls;
  private final TwilioAccess access;
  private final CallDefaults defaults;
  private final Waits waits;

  public StreamEndpoint(CallGate calls, TwilioAccess access, CallDefaults defaults) {
    this(calls, access, defaults, Waits.DEFAULT);
  }

  StreamEndpoint(CallGate calls, TwilioAccess access, CallDefaults defaults, Waits waits) {
    this.calls = calls;
    this.access = access;
    this.defaults = defaults;
    this.waits = waits;
  }

  @Override
  public Accepted accept(Handshake handshake) throws Refusal {
    try {
      access.checkUpgrade(handshake);
    } catch (BadRequest forbidden) {
      throw refusal(403, forbidden.reason, Map.of());
    }
    Call call = calls.admit(Map.of(CallMetadata.DIALECT, "twilio"));
    if (call == null) {
      throw refusal(503, "The server is not taking more calls.", Map.of("Retry-After", "1"));
    }
    return new Accepted(null, MAX_MESSAGE_BYTES, new StreamReceiver(call, access, defaults, waits));
  }

  private static Refusal refusal(int status, String message, Map<String, String> headers) {
    var body = JsonNodeFactory.instance.objectNode();
    body.putObject("error").put("message", message);
    return new Refusal(status, body.toString(), headers);
  }
}
