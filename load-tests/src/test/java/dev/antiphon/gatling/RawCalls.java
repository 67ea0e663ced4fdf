package dev.antiphon.gatling;

import dev.antiphon.internal.assembly.Server;
import dev.antiphon.testing.RawSocketClient;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/// Calls on raw sockets, which block, and which unlike Gatling's can read slowly or not at all.
final class RawCalls {
  /// Half of 24 kHz PCM in base64.
  private static final int HALF_SPEED_BYTES_A_SECOND = 32_000;

  /// Well past the server's limit on a stuck write.
  private static final Duration LONGEST_CALL = Duration.ofSeconds(30);

  private RawCalls() {}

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
    return speakUntil(Turn::isDone, load, HALF_SPEED_BYTES_A_SECOND)
        .heardAllOf(Plan.SLOW.replyMillis());
  }

  /// A server's first turn loads its classes, and would spoil a short run's percentiles.
  static void warmUp(Load load) throws InterruptedException {
    try {
      speakUntil(Turn::hasAudio, load, Integer.MAX_VALUE);
    } catch (IOException | ExecutionException | TimeoutException e) {
      System.err.println("The warm-up call failed: " + e); // The simulation is the judge.
    }
  }

  private static Turn speakUntil(Predicate<Turn> enough, Load load, int bytesASecond)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    try (RawSocketClient client = dial(load)) {
      var reader = new FutureTask<>(() -> readUntil(enough, client, bytesASecond));
      Thread.ofVirtual().start(reader);
      talk(client, reader::isDone);
      return reader.get(0, TimeUnit.SECONDS);
    }
  }

  private static Turn readUntil(Predicate<Turn> enough, RawSocketClient client, int bytesASecond)
      throws IOException, InterruptedException {
    var turn = new Turn();
    while (!enough.test(turn)) {
      RawSocketClient.Frame frame = client.read();
      turn.receive(frame.text());
      Thread.sleep(1000L * frame.payload().length / bytesASecond);
    }
    return turn;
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
