package dev.antiphon.load;

import static dev.antiphon.load.AudioCycle.FRAME_NANOS;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One call: it sends its [CallScript] on schedule, and hands what comes back to its protocol. Once
/// made, it belongs to the driver's thread.
final class LoadCall {
  /// How a call reads what the server sends. Only calls that read at full speed are judged.
  enum ReadMode {
    READS,
    READS_AT_HALF_SPEED,
    NEVER_READS
  }

  /// The server's first word was to try again later, as it may be on a Twilio stream.
  static final class RefusedAfterUpgrade extends ProtocolException {
    RefusedAfterUpgrade(String why) {
      super(why);
    }
  }

  /// What all the calls of one thread work in.
  static final class Buffers {
    final ByteBuffer received =
        ByteBuffer.allocate(ClientFrames.MAX_BYTES + 2 * LoadConnection.READ_ROOM);
    final ByteBuffer scratch = ByteBuffer.allocate(LoadConnection.READ_ROOM);
  }

  /// 10 ms of base64 PCM, and of Opus.
  private static final int HALF_A_FRAME = 640;

  private static final int HALF_A_PACKET = 40;
  private static final byte[] NORMAL_CLOSURE = {0x03, (byte) 0xe8};
  private static final int TRY_AGAIN_LATER = 1013;

  final ReadMode readMode;
  final LoadConnection connection;

  private final AudioCycle cycle;
  private final CallProtocol.Session session;
  private final ReplyTracker replies;
  private final int slowReadBytes;

  /// The same script twice: `sent` falls `backlog` frames behind while the socket is full.
  private final CallScript scheduled;

  private final CallScript sent;
  private int backlog;
  private @Nullable ByteBuffer pong;
  private byte @Nullable [] partOfFrame;
  private long readAt;
  private boolean answered;
  private volatile boolean open = true;

  LoadCall(
      Dialler.Upgraded upgraded,
      ReadMode readMode,
      Callers callers,
      int number,
      Supplier<CallScript> script,
      ReplyTracker replies) {
    connection = upgraded.connection();
    partOfFrame = LoadConnection.remainder(upgraded.received());
    this.readMode = readMode;
    this.replies = replies;
    cycle = callers.cycle();
    session = callers.protocol().open(number, replies);
    slowReadBytes = callers.protocol().subprotocol().isEmpty() ? HALF_A_FRAME : HALF_A_PACKET;
    scheduled = script.get();
    sent = script.get();
  }

  boolean isOpen() {
    return open;
  }

  /// Sends the next frame. The schedule moves on whether or not the server takes it.
  ///
  /// @param due when a microphone would have had its last sample
  void sendNext(long due, Buffers buffers) throws IOException {
    int frame = scheduled.next();
    backlog++;
    if (readMode == ReadMode.READS) {
      for (AudioCycle.Utterance utterance : cycle.utterances) {
        if (utterance.lastFrame() == frame) {
          replies.spoke(due, utterance.cutAfterFrames() * FRAME_NANOS);
        }
      }
      replies.tick(due);
    }
    while (backlog > 0 && connection.flush()) {
      connection.write(nextMessage(due), buffers.scratch);
    }
    if (readMode == ReadMode.READS_AT_HALF_SPEED) {
      read(slowReadBytes, buffers);
    }
  }

  void read(Buffers buffers) throws IOException {
    read(LoadConnection.READ_ROOM, buffers);
  }

  void hangUp(Buffers buffers) {
    open = false;
    try (var _ = connection.channel) {
      if (connection.flush()) {
        connection.write(ClientFrames.masked(ClientFrames.CLOSE, NORMAL_CLOSURE), buffers.scratch);
      }
    } catch (IOException _) {
      // The server went first.
    }
  }

  private ByteBuffer nextMessage(long now) {
    ByteBuffer other = pong != null ? pong : session.poll(now);
    if (other != null) {
      pong = null;
      return other;
    }
    backlog--;
    return session.audio(sent.next());
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is this class's own, with no offset.
  private void read(int most, Buffers buffers) throws IOException {
    ByteBuffer received = buffers.received.clear();
    if (partOfFrame != null) {
      received.put(partOfFrame);
    }
    if (connection.read(received.limit(received.position() + most), buffers.scratch) < 0) {
      throw new EOFException("the server closed it");
    }
    readAt = System.nanoTime();
    int used = ClientFrames.read(received.array(), received.position(), this::frame);
    partOfFrame = LoadConnection.remainder(received.flip().position(used));
  }

  private void frame(int opcode, byte[] bytes, int from, int length) throws ProtocolException {
    switch (opcode) {
      case ClientFrames.TEXT -> session.text(bytes, from, length, readAt);
      case ClientFrames.BINARY -> session.binary(bytes, from, length, readAt);
      case ClientFrames.PING ->
          pong =
              ClientFrames.masked(
                  ClientFrames.PONG, Arrays.copyOfRange(bytes, from, from + length));
      case ClientFrames.CLOSE -> throw closure(ByteBuffer.wrap(bytes, from, length));
      default -> {}
    }
    answered = true;
  }

  private ProtocolException closure(ByteBuffer payload) {
    int code = payload.remaining() < Short.BYTES ? 0 : payload.getChar();
    String why =
        "the server closed it" + (payload.hasRemaining() ? ": " + UTF_8.decode(payload) : "");
    return code == TRY_AGAIN_LATER && !answered
        ? new RefusedAfterUpgrade(why)
        : new ProtocolException(why);
  }
}
