package dev.antiphon.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.dialect.realtime.RealtimeEndpoint;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.internal.transport.SocketListener;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;

/// The Realtime dialect's cost for the audio of a call, beside the same work done with Jackson's
/// tree. The endpoint sits between a socket and a call that do nothing.
public class RealtimeBenchmark extends ShortRun {
  /// 20 ms of 24 kHz PCM.
  private static final int FRAME_BYTES = 960;

  /// What the writer sends at each tick.
  private static final int BURST_FRAMES = 3;

  private static final CallEvent.Part PART = new CallEvent.Part("resp_1", 0, "item_1", true, false);

  private final ObjectMapper jackson = new ObjectMapper();
  private final IdleCall call = new IdleCall();
  private final IdleSocket socket = new IdleSocket();
  private final Frame frame = new FramePool(1).acquire();
  private final byte[] burst = new byte[BURST_FRAMES * FRAME_BYTES];
  private final byte[] append;
  private final byte[] received;
  private final SocketListener listener;

  public RealtimeBenchmark() {
    new SplittableRandom(1).nextBytes(burst);
    frame.copyFrom(burst, 0, FRAME_BYTES);
    String audio = Base64.getEncoder().encodeToString(Arrays.copyOf(burst, FRAME_BYTES));
    append =
        ("{\"type\":\"input_audio_buffer.append\",\"audio\":\"" + audio + "\"}").getBytes(UTF_8);
    received = append.clone();
    var handshake = new Handshake("/v1/realtime", Map.of(), Map.of("Host", "localhost"));
    try {
      listener = new RealtimeEndpoint((_, _) -> call, Set.of()).accept(handshake).listener();
    } catch (Refusal e) {
      throw new IllegalStateException(e);
    }
    listener.opened(socket);
  }

  /// Includes a copy of the message, which decoding overwrites.
  @Benchmark
  public long append() throws InterruptedException {
    System.arraycopy(append, 0, received, 0, append.length);
    listener.text(received, 0, received.length);
    return call.checksum;
  }

  @Benchmark
  public byte[] appendWithJackson() throws IOException {
    return Base64.getDecoder().decode(jackson.readTree(append).path("audio").asText());
  }

  @Benchmark
  public long delta() throws IOException {
    CallClient client = requireNonNull(call.client);
    for (int i = 0; i < BURST_FRAMES; i++) {
      client.audio(PART, frame);
    }
    client.flush();
    return socket.checksum;
  }

  @Benchmark
  public byte[] deltaWithJackson() throws IOException {
    return jackson.writeValueAsBytes(
        jackson
            .createObjectNode()
            .put("type", "response.output_audio.delta")
            .put("event_id", "event_0123456789abcdef0123")
            .put("response_id", PART.responseId())
            .put("output_index", 0)
            .put("item_id", PART.itemId())
            .put("content_index", 0)
            .put("delta", Base64.getEncoder().encodeToString(burst)));
  }

  private static final class IdleCall implements Call {
    long checksum;
    @Nullable CallClient client;

    @Override
    public String id() {
      return "call_1";
    }

    @Override
    public Instant expiresAt() {
      return Instant.EPOCH;
    }

    @Override
    public void addMetadata(Map<String, String> more) {}

    @Override
    public void start(CallOptions options, CallClient sender) {
      client = sender;
    }

    @Override
    public void hear(byte[] audio, int offset, int length) {
      checksum += audio[offset + length - 1];
    }

    @Override
    public void submit(Command command, @Nullable String requestId) {}

    @Override
    public void end(CallClient.Ending why, @Nullable Problem problem) {}

    @Override
    public void inOrder(Message message) {}

    @Override
    public void close() {}
  }

  private static final class IdleSocket implements Socket {
    long checksum;

    @Override
    public void sendText(byte[] utf8, int offset, int length) {
      checksum += utf8[offset + length / 2];
    }

    @Override
    public void sendBinary(byte[] bytes, int offset, int length) {}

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
