package dev.antiphon.gatling;

import dev.antiphon.internal.assembly.Server;
import dev.antiphon.testing.RawSocketClient;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;

/// Callers who talk but read too little. Gatling always reads, so these use raw sockets, and block.
final class SlowClient {
  /// Half of 24 kHz PCM in base64.
  private static final int HALF_SPEED_BYTES_A_SECOND = 32_000;

  /// Well past the server's limit on a stuck write.
  private static final Duration LONGEST_CALL = Duration.ofSeconds(30);

  private SlowClient() {}

  /// Never reads. Returns whether the server ended the call.
  static boolean isDropped(Load load) throws IOException, InterruptedException {
    try (RawSocketClient client = dial(load)) {
      try {
        talk(client, () -> false);
        return false;
      } catch (IOException _) {
        return true;
      }
    }
  }

  /// Reads at half the speed of speech. Returns whether a whole reply came even so.
  static boolean hearsAReply(Load load) throws Exception {
    try (RawSocketClient client = dial(load)) {
      var reader = new FutureTask<>(() -> readSlowly(client));
      Thread.ofVirtual().start(reader);
      talk(client, reader::isDone);
      return reader.isDone() && reader.get();
    }
  }

  private static boolean readSlowly(RawSocketClient client)
      throws IOException, InterruptedException {
    var turn = new Turn();
    while (!turn.isDone()) {
      RawSocketClient.Frame frame = client.read();
      turn.receive(frame.text());
      Thread.sleep(1000L * frame.payload().length / HALF_SPEED_BYTES_A_SECOND);
    }
    return turn.heardAllOf(Plan.SLOW.replyMillis());
  }

  private static void talk(RawSocketClient client, BooleanSupplier enough)
      throws IOException, InterruptedException {
    var microphone = new Microphone();
    while (!enough.getAsBoolean() && microphone.elapsed().compareTo(LONGEST_CALL) < 0) {
      Thread.sleep(microphone.untilNext());
      client.sendText(microphone.next());
    }
  }

  private static RawSocketClient dial(Load load) throws IOException, InterruptedException {
    for (int redials = load.redials(); redials >= 0; redials--) {
      var client = RawSocketClient.connect(load.port());
      if (client.upgrade(Server.REALTIME_PATH).status() == 101) {
        return client;
      }
      client.close();
      Thread.sleep(Callers.BETWEEN_CALLS);
    }
    throw new IOException("The call was refused");
  }
}
