package dev.antiphon.internal.dialect.xiaozhi;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.access.CallQuota;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.transport.AcceptedUpgrade;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.internal.transport.SocketEndpoint;
import java.time.Duration;
import java.util.Map;

/// Serves `/xiaozhi/v1/`.
public final class XiaozhiEndpoint implements SocketEndpoint {
  public static final String PATH = "/xiaozhi/v1/";

  /// The most that the firmware puts in a frame.
  private static final int MAX_MESSAGE_BYTES = 65_535;

  /// How long a device may keep a slot without its hello, and without a conversation.
  record Timeouts(Duration hello, Duration idle) {
    static final Timeouts DEFAULT = new Timeouts(Duration.ofSeconds(10), Duration.ofSeconds(120));
  }

  private final CallGate calls;
  private final DeviceAccess access;
  private final CallDefaults defaults;
  private final Timeouts timeouts;
  private final CallQuota devices = new CallQuota();

  public XiaozhiEndpoint(CallGate calls, DeviceAccess access, CallDefaults defaults) {
    this(calls, access, defaults, Timeouts.DEFAULT);
  }

  XiaozhiEndpoint(CallGate calls, DeviceAccess access, CallDefaults defaults, Timeouts timeouts) {
    this.calls = calls;
    this.access = access;
    this.defaults = defaults;
    this.timeouts = timeouts;
  }

  @Override
  public AcceptedUpgrade accept(Handshake handshake) throws Refusal {
    String deviceId = access.admit(handshake);
    Framing framing = Framing.of(requireNonNullElse(handshake.header("Protocol-Version"), "1"));
    if (framing == null) {
      throw new Refusal(400, "The header Protocol-Version must be 1, 2 or 3.");
    }
    return open(deviceId, !access.isOpenTo(handshake), framing);
  }

  private synchronized AcceptedUpgrade open(String deviceId, boolean verified, Framing framing)
      throws Refusal {
    if (verified && !devices.hasRoom(deviceId, CallQuota.PER_CLIENT, null)) {
      throw new Refusal(
              429, "A device may have %d calls open at once.".formatted(CallQuota.PER_CLIENT))
          .because(Refusal.CLIENT_FULL);
    }
    Call call;
    try {
      call =
          calls.admit(
              Account.LINES,
              Map.of(
                  CallMetadata.DIALECT,
                  "xiaozhi",
                  CallMetadata.DEVICE_ID,
                  deviceId,
                  CallMetadata.VERIFIED,
                  Boolean.toString(verified)));
    } catch (NoRoom noRoom) {
      throw new Refusal(noRoom.status(), noRoom.forClient());
    }
    Runnable release = devices.add(deviceId, call.id());
    return new AcceptedUpgrade(
        null, MAX_MESSAGE_BYTES, new DeviceReceiver(call, framing, defaults, timeouts, release));
  }
}
