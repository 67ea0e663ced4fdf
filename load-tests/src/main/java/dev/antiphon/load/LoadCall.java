package dev.antiphon.load;

import static dev.antiphon.load.AudioCycle.FRAME_NANOS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.media.internal.codec.OpusPackets;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// One call: it sends the [AudioCycle] on schedule, and hands what comes back to a [ReplyTracker].
/// Once made, it belongs to the driver's thread.
final class LoadCall {
  /// How a call reads what the server sends. Only calls that read at full speed are judged.
  enum ReadMode {
    READS,
    READS_AT_HALF_SPEED,
    NEVER_READS
  }

  /// 10 ms of base64 PCM, and of Opus.
  private static final int HALF_A_FRAME = 640;

  private static final int HALF_A_PACKET = 40;
  private static final byte[] NORMAL_CLOSURE = {0x03, (byte) 0xe8};
  private static final Pattern MESSAGE = Pattern.compile("\"message\": ?\"([^\"]{0,200})");

  final ReadMode readMode;
  final LoadConnection connection;

  private final AudioCycle cycle;
  private final ReplyTracker replies;
  private final long origin;
  private final long firstWholeCycle;

  /// Frames count from the origin. Those from `sent` to `scheduled` wait for room in the socket.
  private long scheduled;

  private long sent;
  private @Nullable ByteBuffer unfinished;
  private @Nullable ByteBuffer pong;
  private ByteBuffer received;
  private long readAt;
  private volatile boolean open = true;

  /// @param origin a past moment at which this call's cycle would have begun
  LoadCall(
      RealtimeDialler.Upgraded upgraded,
      ReadMode readMode,
      AudioCycle cycle,
      ReplyTracker replies,
      long origin) {
    this.connection = upgraded.connection();
    this.received = upgraded.received();
    this.readMode = readMode;
    this.cycle = cycle;
    this.replies = replies;
    this.origin = origin;
    scheduled = (System.nanoTime() - origin) / FRAME_NANOS + 1;
    sent = scheduled;
    firstWholeCycle = Math.ceilDiv(scheduled, cycle.length()) * cycle.length();
  }

  /// When the next frame is due, which is when a microphone would have its last sample.
  long due() {
    return origin + scheduled * FRAME_NANOS;
  }

  boolean isOpen() {
    return open;
  }

  /// Sends the frame that is due. The schedule moves on whether or not the server takes it.
  void sendNext() throws IOException {
    long due = due();
    long frame = scheduled++;
    if (readMode == ReadMode.READS && frame >= firstWholeCycle) {
      for (AudioCycle.Utterance utterance : cycle.utterances) {
        if (utterance.lastFrame() == frame % cycle.length()) {
          replies.spoke(due, utterance.cutAfterFrames() * FRAME_NANOS);
        }
      }
      replies.tick(due);
    }
    flush();
    if (readMode == ReadMode.READS_AT_HALF_SPEED) {
      readHalfAFrame();
    }
  }

  void read() throws IOException {
    do {
      makeRoom();
      take(connection.read(received));
    } while (connection.hasBuffered());
  }

  void hangUp() {
    open = false;
    try (var _ = connection.channel) {
      if (unfinished == null) {
        connection.write(ClientFrames.masked(ClientFrames.CLOSE, NORMAL_CLOSURE));
      }
    } catch (IOException _) {
      // The server went first.
    }
  }

  private void flush() throws IOException {
    if (unfinished != null && !connection.write(unfinished)) {
      return;
    }
    unfinished = null;
    while (unfinished == null && (pong != null || sent < scheduled)) {
      ByteBuffer frame = pong != null ? pong : nextFrame().rewind();
      pong = null;
      if (!connection.write(frame)) {
        unfinished = frame.duplicate();
      }
    }
  }

  private ByteBuffer nextFrame() {
    int index = (int) (sent % cycle.length());
    return sent++ < firstWholeCycle ? cycle.quietFrame(index) : cycle.frame(index);
  }

  /// Reads 10 ms of audio, in the time of a 20 ms frame.
  private void readHalfAFrame() throws IOException {
    makeRoom();
    received.limit(received.position() + (cycle.opus ? HALF_A_PACKET : HALF_A_FRAME));
    int count = connection.read(received);
    received.limit(received.capacity());
    take(count);
  }

  private void makeRoom() {
    if (received.remaining() < LoadConnection.READ_ROOM) {
      received = ByteBuffer.allocate(2 * received.capacity()).put(received.flip());
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is this class's own, with no offset.
  private void take(int count) throws IOException {
    if (count < 0) {
      throw new EOFException("the server closed it");
    }
    readAt = System.nanoTime();
    int used = ClientFrames.read(received.array(), received.position(), this::frame);
    received.flip().position(used).compact();
  }

  private void frame(int opcode, byte[] bytes, int from, int length) throws ProtocolException {
    switch (opcode) {
      case ClientFrames.TEXT -> event(bytes, from, length);
      case ClientFrames.BINARY ->
          audio(OpusPackets.samples(bytes, from, length) * 1_000_000_000L / OpusPackets.RATE);
      case ClientFrames.PING ->
          pong =
              ClientFrames.masked(
                  ClientFrames.PONG, Arrays.copyOfRange(bytes, from, from + length));
      case ClientFrames.CLOSE ->
          throw new ProtocolException(
              "the server closed it"
                  + (length > 2 ? ": " + new String(bytes, from + 2, length - 2, UTF_8) : ""));
      default -> {}
    }
  }

  private void event(byte[] bytes, int from, int length) {
    ScannedEvent event = ScannedEvent.scan(bytes, from, from + length);
    switch (event.kind()) {
      case AUDIO -> audio(event.audioBytes() * 1_000_000_000L / (2 * SpeechClip.RATE));
      case DONE -> replies.done();
      case ERROR -> {
        Matcher message = MESSAGE.matcher(new String(bytes, from, length, UTF_8));
        replies.error(readAt, message.find() ? message.group(1) : "no message");
      }
      case OTHER -> {}
    }
  }

  private void audio(long nanos) {
    if (nanos > 0) {
      replies.audio(readAt, nanos);
    }
  }
}
