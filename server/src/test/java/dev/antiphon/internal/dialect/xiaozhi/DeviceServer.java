package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.internal.access.GuessThrottle;
import dev.antiphon.internal.access.SignedTokens;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.dialect.xiaozhi.XiaozhiEndpoint.Timeouts;
import dev.antiphon.internal.transport.SocketServer;
import java.util.Map;
import java.util.Set;

/// The dialect on a real socket, open to any device on this machine.
final class DeviceServer implements AutoCloseable {
  final SocketServer sockets;

  DeviceServer(CallGate calls) {
    this(calls, CallDefaults.NONE, Timeouts.DEFAULT);
  }

  DeviceServer(CallGate calls, CallDefaults defaults, Timeouts timeouts) {
    var none = new ListedDevices(Set.of(), (_, client) -> client);
    var access = new DeviceAccess(none, false, new SignedTokens("secret"), new GuessThrottle());
    var endpoint = new XiaozhiEndpoint(calls, access, defaults, timeouts);
    sockets = SocketServer.start("127.0.0.1", 0, Map.of("/xiaozhi/v1/", endpoint), _ -> {});
  }

  int port() {
    return sockets.port();
  }

  SimulatedDevice connect() throws Exception {
    return new SimulatedDevice(port(), 1, "none");
  }

  @Override
  public void close() {
    sockets.close();
  }
}
