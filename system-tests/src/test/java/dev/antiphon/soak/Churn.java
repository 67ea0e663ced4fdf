package dev.antiphon.soak;

import static dev.antiphon.testing.RawSocketClient.BINARY;
import static dev.antiphon.testing.RawSocketClient.CLOSE;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static dev.antiphon.testing.RawSocketClient.TEXT;

import dev.antiphon.testing.RawSocketClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Callers who keep dialling, mostly talk over the replies, and leave in every way.
final class Churn {
  static final int CALLERS = 8;

  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Pattern TOKEN =
      Pattern.compile("\"antiphon.resume.token\".*\"token\":\"([^\"]+)\"");

  private enum Exit {
    HANGS_UP,
    RESETS,
    CLOSES_WITHOUT_A_FRAME,
    SENDS_TOO_MUCH,
    LEAVES_IN_MID_FRAME
  }

  private final int port;
  private final Map<Line, List<byte[]>> turns = new EnumMap<>(Line.class);
  private final AtomicInteger dialled = new AtomicInteger();

  Churn(int port) throws Exception {
    this.port = port;
    for (Line line : Line.values()) {
      turns.put(line, line.turn());
    }
  }

  /// Holds calls of up to three turns for this long.
  void talk(Duration length) throws Exception {
    long end = System.nanoTime() + length.toNanos();
    together(
        () -> {
          while (System.nanoTime() < end) {
            int left = (int) ((end - System.nanoTime()) / 1_000_000 / Line.TICK_MILLIS);
            call(3 * Line.TICKS_PER_TURN, left + 1);
          }
          return null;
        });
  }

  /// Opens this many calls, each of which leaves at once.
  void rush(int calls) throws Exception {
    var left = new AtomicInteger(calls);
    together(
        () -> {
          while (left.getAndDecrement() > 0) {
            call(1, 0);
          }
          return null;
        });
  }

  private static void together(Callable<Void> caller) throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var running = new ArrayList<Future<Void>>();
      for (int i = 0; i < CALLERS; i++) {
        running.add(threads.submit(caller));
      }
      for (Future<Void> each : running) {
        each.get();
      }
    }
  }

  /// Four lines and five exits: twenty calls in a row have every pair.
  private void call(int longestTicks, int ticksLeft) throws Exception {
    int number = dialled.getAndIncrement();
    Line line = inTurn(Line.values(), number);
    Exit exit = inTurn(Exit.values(), number);
    int ticks = Math.min(ticksLeft, new Random(number * 7919L).nextInt(longestTicks));
    String token = converse(line.open(port), line, ticks, exit);
    if (token != null && exit == Exit.RESETS) {
      var again =
          RawSocketClient.open(
              port,
              "/v1/realtime",
              "Sec-WebSocket-Protocol: antiphon.v1, antiphon.resume." + token);
      converse(again, line, Math.min(ticksLeft - ticks, Line.TICKS_PER_TURN), Exit.HANGS_UP);
    }
  }

  private static <T> T inTurn(T[] choices, int number) {
    return choices[number % choices.length];
  }

  /// Returns the call's resume token, or null.
  private String converse(RawSocketClient socket, Line line, int ticks, Exit exit)
      throws Exception {
    var token = new AtomicReference<String>();
    boolean patient = ticks % 3 == 0;
    try (socket) {
      Thread reader = Thread.startVirtualThread(() -> listen(socket, token));
      for (int tick = 0; tick < ticks; tick++) {
        int last = Line.TICKS_PER_TURN - 1; // Silence, which a patient caller stays at.
        socket.write(turns.get(line).get(patient ? Math.min(tick, last) : tick % (last + 1)));
        Thread.sleep(Line.TICK_MILLIS);
      }
      switch (exit) {
        case HANGS_UP -> socket.sendClose(1000);
        case RESETS -> socket.reset();
        case CLOSES_WITHOUT_A_FRAME -> socket.close();
        case SENDS_TOO_MUCH -> socket.write(RawSocketClient.header(FIN | BINARY, 1L << 30));
        case LEAVES_IN_MID_FRAME -> {
          socket.write(RawSocketClient.header(FIN | TEXT, 60_000));
          socket.write(new byte[30_000]);
          socket.close();
        }
      }
      if (!reader.join(PATIENCE)) {
        throw new AssertionError("The server left a call open: " + line + ", " + exit);
      }
    }
    return token.get();
  }

  private static void listen(RawSocketClient socket, AtomicReference<String> token) {
    try {
      for (var frame = socket.readFrame(); frame.opcode() != CLOSE; frame = socket.readFrame()) {
        if (frame.opcode() == TEXT && frame.payload().length < 500) {
          Matcher found = TOKEN.matcher(frame.text());
          if (found.find()) {
            token.set(found.group(1));
          }
        }
      }
    } catch (IOException _) {
      // The caller has left.
    }
  }
}
