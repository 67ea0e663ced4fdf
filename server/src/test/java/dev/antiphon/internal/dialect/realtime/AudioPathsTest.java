package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.dialect.wire.BlockBase64;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import dev.antiphon.testing.RealtimeTestClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The two paths that run for every frame: they agree with the general ones, and allocate nothing.
class AudioPathsTest {
  private static final CallEvent.Part PART = new CallEvent.Part("resp_1", 0, "item_1", true, false);

  private final Random random = new Random(1);
  private final RecordingSocket socket = new RecordingSocket();

  @Test
  void base64AgreesWithTheJdkAtEveryLength() {
    var base64 = new BlockBase64();
    for (int length = 0; length < 1_500; length++) {
      byte[] bytes = noise(length);
      byte[] text = new byte[7 + BlockBase64.encodedLength(length)];
      assertThat(base64.encode(bytes, length, text, 7)).isEqualTo(text.length);
      assertThat(Arrays.copyOfRange(text, 7, text.length))
          .isEqualTo(Base64.getEncoder().encode(bytes));

      assertThat(base64.decodeInPlace(text, 7, text.length - 7)).isEqualTo(length);
      assertThat(Arrays.copyOfRange(text, 7, 7 + length)).isEqualTo(bytes);
      byte[] unpadded = Base64.getEncoder().withoutPadding().encode(bytes);
      assertThat(base64.decodeInPlace(unpadded, 0, unpadded.length)).isEqualTo(length);
    }
  }

  @Test
  void aWrongCharacterAnywhereIsFound() {
    var base64 = new BlockBase64();
    for (byte wrong : new byte[] {'=', '-', ' ', 0, (byte) 0xC3}) {
      for (int at = 0; at < 1_399; at++) {
        byte[] text = "A".repeat(1_400).getBytes(UTF_8);
        text[at] = wrong;
        assertThat(base64.decodeInPlace(text, 0, text.length)).as("at %d", at).isEqualTo(-1);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | {'type':'input_audio_buffer.append','audio':'PLAIN'}
          true  | {'audio': 'PLAIN', 'type': 'input_audio_buffer.append', 'event_id': null}
          true  | `\t{\r 'event_id' : 'e-1' , 'audio' : 'ESCAPED' , 'type' : 'input_audio_buffer.append' } `
          false | {'type':'input_audio_buffer.append','audio':'ESCAPED','more':{'audio':'AAA='}}
          false | {'type':'input_audio_buffer.append','audio':'AAA=','audio':'ESCAPED'}
          false | {'type':'input_audio_buffer.append','audio':'ESCAPED','event_id':'é'}
          false | {'type':'input_audio_buffer\\u002eappend','audio':'PLAIN'}
          """)
  void everySpellingOfAnAppendGivesTheSameAudio(boolean fast, String template) throws Exception {
    var call = new RecordingCall(Map.of());
    EventReceiver receiver = receiver(call);
    for (int length = 0; length < 1_000; length += 2) {
      byte[] audio = noise(length);
      String plain = Base64.getEncoder().encodeToString(audio);
      String escaped = plain.replace("/", "\\/").replace("+", "\\u002B");
      String event =
          template.replace('\'', '"').replace("ESCAPED", escaped).replace("PLAIN", plain);
      byte[] framed = ("\"\"\"" + event + "\"}").getBytes(UTF_8);

      assertThat(new AppendScanner().scan(framed.clone(), 3, framed.length - 5)).isEqualTo(fast);
      call.heard.reset();
      receiver.text(framed, 3, framed.length - 5);
      assertThat(call.heard.toByteArray()).isEqualTo(audio);
    }
  }

  @Test
  void aCutAppendIsLeftUntouched() {
    byte[] event =
        "{\"event_id\":\"e\",\"audio\":\"AA\\/AAAAAAAAA\",\"type\":\"input_audio_buffer.append\"}"
            .getBytes(UTF_8);
    for (int length = 0; length < event.length; length++) {
      byte[] cut = Arrays.copyOf(event, length);
      assertThat(new AppendScanner().scan(cut, 0, length)).isFalse();
      assertThat(cut).isEqualTo(Arrays.copyOf(event, length));
    }
  }

  @Test
  void anAppendAllocatesNothing() throws Exception {
    var call = new RecordingCall(Map.of());
    EventReceiver receiver = receiver(call);
    byte[] event =
        "{\"type\":\"input_audio_buffer.append\",\"event_id\":\"e\",\"audio\":\"%s\"}"
            .formatted(Base64.getEncoder().encodeToString(noise(960)).replace("/", "\\/"))
            .getBytes(UTF_8);
    byte[] message = event.clone();

    assertAllocatesNothing(
        () -> {
          System.arraycopy(event, 0, message, 0, event.length);
          call.heard.reset();
          receiver.text(message, 0, message.length);
        });
    assertThat(call.heard.size()).isEqualTo(960);
  }

  @Test
  void aBurstIsOneDeltaThatAnyOtherEventCutsShort() throws IOException {
    var writer = new EventWriter(socket);
    var other = new CallEvent.Part("resp_2", 1, "item_\"2", true, false);
    var sent = new ByteArrayOutputStream();
    try (var pool = new FramePool(1)) {
      Frame frame = pool.acquire();
      for (int i = 0; i < 18; i++) {
        byte[] audio = noise(i == 17 ? 10 : 960);
        sent.writeBytes(audio);
        frame.copyFrom(audio, 0, audio.length);
        writer.audioAsDelta(i < 17 ? PART : other, frame);
        if (i == 2) {
          writer.flush();
        } else if (i == 4) {
          writer.write(EventWriter.event("between"));
        }
      }
      writer.flush();
      frame.release();
    }

    List<JsonNode> events = socket.texts.stream().map(RealtimeTestClient::json).toList();
    List<byte[]> deltas =
        events.stream().map(e -> Base64.getDecoder().decode(e.path("delta").asText())).toList();
    assertThat(deltas).map(d -> d.length).containsExactly(2_880, 1_920, 0, 9_600, 1_920, 10);
    var received = new ByteArrayOutputStream();
    deltas.forEach(received::writeBytes);
    assertThat(received.toByteArray()).isEqualTo(sent.toByteArray());
    assertThat(events).map(e -> e.get("event_id").asText()).doesNotHaveDuplicates();
    assertThat(events.getLast().get("item_id").asText()).isEqualTo(other.itemId());
  }

  @Test
  void aDeltaAllocatesNothing() throws Exception {
    var writer = new EventWriter(socket);
    socket.keeps = false;
    try (var pool = new FramePool(1)) {
      Frame frame = pool.acquire();
      frame.copyFrom(noise(960), 0, 960);
      assertAllocatesNothing(
          () -> {
            writer.audioAsDelta(PART, frame);
            writer.flush();
          });
      frame.release();
    }
  }

  private interface Step {
    void run() throws Exception;
  }

  /// Less than a byte a step, which leaves room for the JVM's own one-off work.
  private static void assertAllocatesNothing(Step step) throws Exception {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    int steps = 20_000;
    long allocated = 0;
    for (int round = 0; round < 2; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < steps; i++) {
        step.run();
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).isLessThan(steps);
  }

  private EventReceiver receiver(RecordingCall call) {
    var receiver =
        new EventReceiver(
            new AdmittedCall(
                call,
                Account.LOCAL,
                SessionConfig.initial(call.id(), call.expiresAt(), CallDefaults.NONE),
                false,
                List.of()),
            false,
            new CallDirectory(),
            () -> {});
    receiver.opened(socket);
    return receiver;
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static final class RecordingSocket implements Socket {
    final List<String> texts = new ArrayList<>();
    boolean keeps = true;

    @Override
    public void sendText(byte[] utf8, int offset, int length) {
      if (keeps) {
        texts.add(new String(utf8, offset, length, UTF_8));
      }
    }

    @Override
    public void sendBinary(byte[] bytes, int offset, int length) {
      throw new AssertionError("A stock client got a binary frame");
    }

    @Override
    public boolean hasUnreadInput() {
      return false;
    }

    @Override
    public void flush() {}

    @Override
    public void close(int code, String reason) {}

    @Override
    public void closeAfter(Duration delay, String reason) {}

    @Override
    public void abort() {}
  }
}
