package dev.antiphon.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.McpSelection;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.turn.TurnSnapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/// Drives a call with no socket, and records what it is sent.
public final class TestCaller implements CallClient, AutoCloseable {
  public static final int RATE = 16_000;
  public static final TurnDetection BY_SILENCE =
      new TurnDetection.Silence(0.5, 300, 500, 0, true, true);
  public static final ReplyOptions SPOKEN = reply(true, List.of());

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /// One frame that was sent.
  @SuppressWarnings("ArrayRecordComponent")
  public record Audio(String itemId, short[] samples, int micros, long atNanos) {}

  private final Call call;
  private final List<Object> log = new ArrayList<>();
  private int cursor;

  /// Taken by a test to stop the client from reading.
  public final Semaphore reading = new Semaphore(1);

  /// Set by a test for a server that is too busy to read.
  public volatile boolean unreadInput;

  public TestCaller(TestCalls server, TurnDetection detection) {
    this(server, detection, SPOKEN);
  }

  public TestCaller(TestCalls server, TurnDetection detection, ReplyOptions reply) {
    this(server.calls(), Map.of("from", "a test"), detection, reply);
  }

  public TestCaller(
      Calls calls, Map<String, String> metadata, TurnDetection detection, ReplyOptions reply) {
    try {
      call = calls.admit(Account.LOCAL, metadata);
    } catch (NoRoom e) {
      throw new IllegalStateException(e);
    }
    call.start(new CallOptions(AudioFormat.pcm(RATE), "", detection, reply), this);
  }

  public static ReplyOptions reply(boolean spoken, List<Tool.Spec> tools) {
    AudioFormat format = AudioFormat.pcm(TestCalls.VOICE_RATE);
    return new ReplyOptions(
        "Be brief.",
        spoken,
        tools,
        Prompt.ToolChoice.Mode.AUTO,
        0,
        format,
        "",
        1,
        McpSelection.NOT_CONFIGURED);
  }

  public Call call() {
    return call;
  }

  public void hear(byte[] pcm) throws InterruptedException {
    call.hear(pcm, 0, pcm.length);
  }

  public void speak(int millis) throws InterruptedException {
    hear(TestCalls.tone(millis, RATE));
  }

  public void stayQuiet(int millis) throws InterruptedException {
    hear(TestCalls.silence(millis, RATE));
  }

  /// Half a second of speech, and the silence that ends a turn.
  public void takeTurn() throws InterruptedException {
    speak(500);
    stayQuiet(700);
  }

  public void submit(Command command) throws InterruptedException {
    call.submit(command, "request");
  }

  public void type(String text) throws InterruptedException {
    add(new Item.Message(Ids.next("item"), Item.Role.USER, false, text, Item.Status.COMPLETED));
  }

  public void add(Item item) throws InterruptedException {
    submit(new Command.AddItem(item, null, null));
  }

  public void askForResponse() throws InterruptedException {
    submit(new Command.Respond(SPOKEN, false, null, null));
  }

  /// Waits until everything that was submitted has been handled.
  public void settle() throws InterruptedException {
    var done = new CountDownLatch(1);
    call.inOrder(done::countDown);
    assertThat(done.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }

  /// The next thing of this type after the one last awaited.
  public <T> T await(Class<T> type) throws InterruptedException {
    return await(type, _ -> true);
  }

  public synchronized <T> T await(Class<T> type, Predicate<T> wanted) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      while (cursor < log.size()) {
        Object next = log.get(cursor++);
        if (type.isInstance(next) && wanted.test(type.cast(next))) {
          return type.cast(next);
        }
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new AssertionError(
            "No " + type.getSimpleName() + " came after " + all(CallEvent.class));
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  public void awaitIdle() throws InterruptedException {
    await(
        CallEvent.FloorChanged.class, floor -> floor.snapshot().state() == TurnSnapshot.State.IDLE);
  }

  public synchronized <T> List<T> all(Class<T> type) {
    return log.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /// The names of what a stock client would have seen, with runs of audio as one.
  public List<String> story() {
    var hidden =
        Set.of(
            "Decided",
            "FloorChanged",
            "Latency",
            "PartialTranscript",
            "PlaybackCleared",
            "PlaybackPaused");
    var names = new ArrayList<String>();
    for (Object entry : all(Object.class)) {
      String name = entry.getClass().getSimpleName();
      if (!hidden.contains(name) && !(entry instanceof Audio && names.getLast().equals(name))) {
        names.add(name);
      }
    }
    return names;
  }

  private synchronized void record(Object entry) {
    log.add(entry);
    notifyAll();
  }

  @Override
  public boolean hasUnreadInput() {
    return unreadInput;
  }

  @Override
  public void send(CallEvent event) {
    record(event);
  }

  @Override
  public void audio(CallEvent.Part part, Frame frame) {
    var bytes = new byte[frame.length()];
    frame.copyTo(bytes, 0);
    record(new Audio(part.itemId(), Pcm.toSamples(bytes), frame.micros(), System.nanoTime()));
  }

  @Override
  public void flush() throws IOException {
    try {
      reading.acquire();
      reading.release();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // As with a socket, later writes fail too.
      throw new IOException(e);
    }
  }

  @Override
  public void close(Ending why) {
    record(why);
  }

  @Override
  public void close() {
    call.close();
  }
}
