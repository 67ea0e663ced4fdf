package dev.antiphon.turns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.testing.Background;
import dev.antiphon.testing.ListeningRecognizer;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.RoomAudio;
import dev.antiphon.testing.ScriptedSpeech;
import dev.antiphon.testing.SimulatedTwilio;
import dev.antiphon.testing.SimulatedTwilioStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/// Whole calls in real time, from a room in which other people are talking. What is heard is
/// checked, and when it is heard is only printed.
@NullMarked
class BackgroundSpeechTest {
  private static final String GREETING = "Good morning.";
  private static final String QUESTION = "What time do you open tomorrow?";
  private static final String SENTENCE = "We open at nine. ";
  private static final int REPLY_SENTENCES = 10;
  private static final int SENTENCE_MILLIS =
      1000 * ScriptedSpeech.BEEP_SAMPLES / ScriptedSpeech.RATE;
  private static final int FRAME_MILLIS = 20;
  private static final int PROGRAMME_MILLIS = 15_000;

  /// So far below the caller that it rounds to silence.
  private static final int NO_TELEVISION = 120;

  private record Room(int callerLevel, int below, int gapMillis) {}

  private record Case(Room room, boolean telephone, boolean streaming) {}

  @Test
  void theCallerIsAnsweredAsInAQuietRoom() throws Exception {
    List<Room> rooms =
        List.of(
            new Room(-46, NO_TELEVISION, 0),
            new Room(-16, 20, 0),
            new Room(-26, 20, 1_200),
            new Room(-16, 30, 1_200),
            new Room(-21, 20, 3_000),
            new Room(-26, 30, 0));
    List<short[]> programme = RoomAudio.programme();
    short[] question = RoomAudio.recording("cards-003");
    var runs = new ArrayList<Future<String>>();
    try (var threads = Executors.newCachedThreadPool()) {
      for (int i = 0; i < 2 * rooms.size(); i++) {
        var each = new Case(rooms.get(i % rooms.size()), i < rooms.size(), i % 2 == 0);
        runs.add(threads.submit(() -> run(each, programme, question)));
      }
    }
    for (Future<String> run : runs) {
      IO.println(run.get());
    }
  }

  private static String run(Case each, List<short[]> programme, short[] question) throws Exception {
    Room room = each.room();
    int rate = each.telephone() ? 8_000 : Sound.RATE;
    int questionMillis = question.length / RoomAudio.PER_MILLI;
    byte[] voice = new RoomAudio(questionMillis).say(0, question, room.callerLevel()).pcm(rate);
    byte[] television =
        new RoomAudio(PROGRAMME_MILLIS)
            .television(0, programme, room.callerLevel() - room.below(), room.gapMillis())
            .pcm(rate);
    var recognizer = new ListeningRecognizer(QUESTION, each.streaming());
    var answers = new AtomicInteger();
    try (Antiphon server = start(recognizer, answers);
        Line line = each.telephone() ? new Telephone(server.port()) : new Realtime(server.port())) {
      var caller = new Caller(line, rate, Pcm.toSamples(television));
      caller.listen(3_000);
      caller.listenUntil(each + ": the greeting", () -> line.receivedMillis() >= SENTENCE_MILLIS);
      long greeting = line.receivedMillis();
      assertThat(recognizer.given()).as("%s: recognitions of the room", each).isEmpty();

      int askedAt = caller.say(Pcm.toSamples(voice));
      caller.listenUntil(each + ": the answer", () -> line.receivedMillis() > greeting);
      int waitMillis = caller.millis - askedAt;
      long whole = greeting + (long) REPLY_SENTENCES * SENTENCE_MILLIS;
      caller.listenUntil(each + ": the whole reply", () -> line.receivedMillis() >= whole);
      caller.listen(1_000);

      assertThat(line.receivedMillis()).as("%s: audio", each).isBetween(whole, whole + 40);
      assertThat(answers).as("%s: answers", each).hasValue(1);
      assertThat(line.interruptions()).as("%s: interruptions", each).isZero();
      assertThat(ListeningRecognizer.soundMillis(recognizer.given().getLast()))
          .as("%s: sound that was recognised", each)
          .isBetween(questionMillis - 600, questionMillis + 300);
      return each + ": answered " + waitMillis + " ms after the recording's end";
    }
  }

  private static Antiphon start(ListeningRecognizer recognizer, AtomicInteger answers) {
    return ScriptedSpeech.server("JOURNAL_URL", "none", "GREETING", GREETING)
        .recognizer(recognizer.recognizer())
        .agent(
            _ ->
                (prompt, reply) -> {
                  boolean asked = prompt.userText().contains(QUESTION);
                  answers.addAndGet(asked ? 1 : 0);
                  reply.say(asked ? SENTENCE.repeat(REPLY_SENTENCES) : GREETING);
                })
        .start();
  }

  /// Sends the room's sound in real time, and speaks over it.
  private static final class Caller {
    private final Line line;
    private final int frameSamples;
    private final short[] television;
    private final long startNanos = System.nanoTime();
    private int millis;

    Caller(Line line, int rate, short[] television) {
      this.line = line;
      this.television = television;
      frameSamples = rate / 1000 * FRAME_MILLIS;
    }

    /// Returns the time at which it ended.
    int say(short[] voice) throws InterruptedException {
      for (int at = 0; at < voice.length; at += frameSamples) {
        send(Arrays.copyOfRange(voice, at, at + frameSamples));
      }
      return millis;
    }

    void listen(int forMillis) throws InterruptedException {
      say(new short[forMillis / FRAME_MILLIS * frameSamples]);
    }

    void listenUntil(String what, BooleanSupplier done) throws InterruptedException {
      long deadline = Background.deadline();
      while (!done.getAsBoolean()) {
        assertThat(System.nanoTime() - deadline).as(what).isNegative();
        listen(FRAME_MILLIS);
      }
    }

    private void send(short[] frame) throws InterruptedException {
      int position = millis / FRAME_MILLIS * frameSamples;
      for (int i = 0; i < frame.length; i++) {
        int sum = frame[i] + television[(position + i) % television.length];
        frame[i] = (short) Math.clamp(sum, Short.MIN_VALUE, Short.MAX_VALUE);
      }
      millis += FRAME_MILLIS;
      TimeUnit.NANOSECONDS.sleep(startNanos + millis * 1_000_000L - System.nanoTime());
      line.send(Pcm.toBytes(frame, 0, frame.length));
    }
  }

  private interface Line extends AutoCloseable {
    void send(byte[] pcm);

    long receivedMillis();

    long interruptions();

    @Override
    void close();
  }

  private static final class Telephone implements Line {
    private final SimulatedTwilioStream stream;

    Telephone(int port) throws Exception {
      stream = SimulatedTwilio.unsigned(port).call();
    }

    @Override
    public void send(byte[] pcm) {
      stream.hear(pcm);
    }

    @Override
    public long receivedMillis() {
      return stream.receivedMillis();
    }

    @Override
    public long interruptions() {
      return stream.interruptions();
    }

    @Override
    public void close() {
      stream.close();
    }
  }

  /// A stock client, which asks for its greeting once the room has been heard for half a second.
  private static final class Realtime implements Line {
    private final RealtimeTestClient client;
    private final AtomicInteger bytes = new AtomicInteger();
    private int frames;

    Realtime(int port) {
      client = RealtimeTestClient.connect(port);
      client.watch(_ -> {}, audio -> bytes.addAndGet(audio.length));
    }

    @Override
    public void send(byte[] pcm) {
      client.append(pcm);
      if (++frames == 500 / FRAME_MILLIS) {
        client.type("Greet me.");
        client.send("response.create");
      }
    }

    @Override
    public long receivedMillis() {
      return bytes.get() / 2 / Sound.SAMPLES_PER_MILLI;
    }

    /// The question's own `speech_started` is none.
    @Override
    public long interruptions() {
      return client.events(LiveCaller.SPEECH_STARTED).size() - 1L;
    }

    @Override
    public void close() {
      client.close();
    }
  }
}
