package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.RealtimeTestClient;
import java.net.URI;
import java.util.Map;
import java.util.Set;

/// The dialect on a real socket, in front of [RecordingCall]s.
final class RecordingServer implements AutoCloseable {
  private final SocketServer server;
  volatile RecordingCall lastCall;
  volatile boolean full;

  RecordingServer(String... apiKeys) {
    var endpoint = new RealtimeEndpoint(this::admit, Set.of(apiKeys));
    server = SocketServer.start("127.0.0.1", 0, Map.of("/v1/realtime", endpoint), _ -> {});
  }

  private Call admit(Account account, Map<String, String> metadata) throws NoRoom {
    if (full) {
      throw new NoRoom(NoRoom.Reason.FULL);
    }
    lastCall = new RecordingCall(metadata);
    return lastCall;
  }

  int port() {
    return server.port();
  }

  URI uri(String query) {
    return RealtimeTestClient.uri(port(), query);
  }

  @Override
  public void close() {
    server.close();
  }
}
