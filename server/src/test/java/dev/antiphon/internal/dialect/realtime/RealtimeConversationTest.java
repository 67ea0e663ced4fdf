package dev.antiphon.internal.dialect.realtime;

import static dev.antiphon.internal.dialect.realtime.LiveServer.BYTES_PER_MILLI;
import static dev.antiphon.internal.dialect.realtime.LiveServer.RATE;

import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.ConversationSuite;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.ScriptedParty;
import dev.antiphon.testing.TestCalls;
import java.util.Map;
import java.util.Set;

class RealtimeConversationTest extends ConversationSuite {
  @Override
  protected SocketServer serve(Calls calls) {
    var endpoint = new RealtimeEndpoint(calls, Set.of());
    return SocketServer.start("127.0.0.1", 0, Map.of("/v1/realtime", endpoint), _ -> {});
  }

  @Override
  protected ScriptedParty call(int port) {
    return new StockParty(RealtimeTestClient.connect(port));
  }

  private record StockParty(RealtimeTestClient client) implements ScriptedParty {
    @Override
    public void speak(int speechMillis, int silenceMillis) {
      client.append(TestCalls.tone(speechMillis, RATE), 20 * BYTES_PER_MILLI);
      client.append(TestCalls.silence(silenceMillis, RATE), 20 * BYTES_PER_MILLI);
    }

    @Override
    public long heardMillis() {
      return client.conversation().stream().mapToLong(id -> client.audio(id).length).sum()
          / BYTES_PER_MILLI;
    }

    @Override
    public int interruptions() {
      return (int)
          client.events("response.done").stream()
              .filter(done -> done.at("/response/status").asText().equals("cancelled"))
              .count();
    }

    @Override
    public void close() {
      client.close();
    }
  }
}
