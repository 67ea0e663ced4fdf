package dev.antiphon.internal.transport;

import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.internal.limits.LimitExceeded;
import dev.antiphon.internal.limits.Rate;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/// Turns a client's frames into whole messages. Only the connection's reader uses it.
///
/// **Buffers.** A message that came in one frame and one read is unmasked and delivered in place.
/// Any other is joined in a buffer that grows as bytes arrive, never by what a header claims. A
/// large one counts against the [HeapShare] until its message has been delivered.
final class FrameReader implements AutoCloseable {
  interface Receiver {
    void message(boolean text, byte[] bytes, int offset, int length) throws InterruptedException;

    void oversized(long limitBytes);

    void outOfRoom();

    void ping(byte[] payload);
  }

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final byte[] EMPTY = {};

  /// The largest join buffer that is kept for the next message.
  static final int KEPT_BYTES = 64 * 1024;

  /// A message of more than this many times the limit closes the connection, where a smaller one is
  /// skipped.
  private static final long SKIPPED_LIMITS = 4;

  private final SocketStream stream;
  private final WaitTimer receiving;
  private final int maxBytes;
  private final Receiver receiver;

  private final Rate.Allowance frames = Rate.FRAMES.allowance();
  private final HeapShare.Reservation reservation;

  private byte[] joined = EMPTY;
  private boolean skipping;
  private boolean inMessage;
  private boolean text;
  private long messageBytes;

  /// Keeps `receiving` running while a frame or message is incomplete.
  FrameReader(
      SocketStream stream,
      WaitTimer receiving,
      int maxBytes,
      CallMemory memory,
      Receiver receiver) {
    this.stream = stream;
    this.receiving = receiving;
    this.maxBytes = maxBytes;
    this.receiver = receiver;
    reservation = memory.openForMessages(2 * KEPT_BYTES);
  }

  /// Reads up to the client's close frame, and returns its code.
  int readUntilClose() throws IOException, InterruptedException, ProtocolViolation {
    while (true) {
      int first = stream.readByte();
      if (!inMessage) {
        receiving.start();
      }
      int second = stream.readByte();
      require((first & Rfc6455.RESERVED_BITS) == 0, "A reserved bit is set");
      require((second & Rfc6455.MASK_BIT) != 0, "A client's frames must be masked");
      boolean last = (first & Rfc6455.FINAL_BIT) != 0;
      int opcode = first & Rfc6455.OPCODE_BITS;
      long length = readLength(second & Rfc6455.LENGTH_BITS);
      int mask = (int) stream.readBigEndian(4);
      count(length);
      switch (opcode) {
        case Rfc6455.TEXT, Rfc6455.BINARY, Rfc6455.CONTINUATION ->
            readData(opcode, last, length, mask);
        case Rfc6455.PING -> receiver.ping(readControl(last, length, mask));
        case Rfc6455.PONG -> readControl(last, length, mask);
        case Rfc6455.CLOSE -> {
          return closeCode(readControl(last, length, mask));
        }
        default -> throw new ProtocolViolation(Rfc6455.PROTOCOL_ERROR, "Unknown opcode");
      }
    }
  }

  private void count(long length) throws ProtocolViolation {
    try {
      frames.spend(1 + (Math.min(length, SKIPPED_LIMITS * maxBytes) >> 10));
    } catch (LimitExceeded _) {
      throw new ProtocolViolation(Rfc6455.POLICY_VIOLATION, Rate.FRAMES.refusal());
    }
  }

  private long readLength(int shortLength) throws IOException, ProtocolViolation {
    long length =
        switch (shortLength) {
          case Rfc6455.LENGTH_IN_2_BYTES -> stream.readBigEndian(2);
          case Rfc6455.LENGTH_IN_8_BYTES -> stream.readBigEndian(8);
          default -> shortLength;
        };
    require(length >= 0, "A frame's length is negative");
    return length;
  }

  private void readData(int opcode, boolean last, long length, int mask)
      throws IOException, InterruptedException, ProtocolViolation {
    if (opcode == Rfc6455.CONTINUATION) {
      require(inMessage, "A continuation frame has nothing to continue");
    } else {
      require(!inMessage, "A message began inside another");
      inMessage = true;
      text = opcode == Rfc6455.TEXT;
      messageBytes = 0;
      skipping = false;
    }
    if (!skipping && length > maxBytes - messageBytes) {
      startSkipping();
      receiver.oversized(maxBytes);
    }
    if (skipping) {
      skip(length);
    } else if (last && messageBytes == 0 && length <= stream.limit - stream.position) {
      int offset = stream.position;
      stream.position += (int) length;
      unmask(stream.bytes, offset, (int) length, mask);
      deliver(stream.bytes, offset, (int) length);
      return;
    } else {
      join((int) length, mask);
    }
    if (last && skipping) {
      endMessage();
    } else if (last) {
      deliver(joined, 0, (int) messageBytes);
      if (joined.length > KEPT_BYTES) {
        dropJoined();
      }
    }
  }

  private void startSkipping() {
    skipping = true;
    dropJoined();
  }

  private void skip(long length) throws IOException, ProtocolViolation {
    if (length > SKIPPED_LIMITS * maxBytes - messageBytes) {
      throw new ProtocolViolation(
          Rfc6455.TOO_BIG, "A message may have at most " + maxBytes + " bytes");
    }
    messageBytes += length;
    stream.skip(length);
  }

  private void join(int length, int mask) throws IOException, ProtocolViolation {
    int start = (int) messageBytes;
    int end = start + length;
    for (int filled = start; filled < end; ) {
      int step = Math.min(end - filled, stream.awaitBytes());
      if (filled + step > joined.length && !grow(filled + step)) {
        startSkipping();
        receiver.outOfRoom();
        messageBytes = filled;
        skip(end - filled);
        return;
      }
      System.arraycopy(stream.bytes, stream.position, joined, filled, step);
      stream.position += step;
      filled += step;
    }
    unmask(joined, start, length, mask);
    messageBytes = end;
  }

  private boolean grow(int needed) {
    int capacity = Math.clamp(2L * joined.length, needed, maxBytes);
    if (!reservation.resize((long) joined.length + capacity)) {
      return false;
    }
    joined = Arrays.copyOf(joined, capacity);
    return reservation.resize(capacity);
  }

  private void dropJoined() {
    joined = EMPTY;
    reservation.resize(0);
  }

  @Override
  public void close() {
    dropJoined();
  }

  private void deliver(byte[] bytes, int offset, int length) throws InterruptedException {
    endMessage();
    receiver.message(text, bytes, offset, length);
  }

  private void endMessage() {
    inMessage = false;
    receiving.stop();
  }

  private byte[] readControl(boolean last, long length, int mask)
      throws IOException, ProtocolViolation {
    require(last, "A control frame is fragmented");
    require(length <= Rfc6455.MAX_CONTROL_BYTES, "A control frame is over 125 bytes");
    byte[] payload = length == 0 ? EMPTY : new byte[(int) length];
    for (int i = 0; i < payload.length; i++) {
      payload[i] = (byte) stream.readByte();
    }
    unmask(payload, 0, payload.length, mask);
    if (!inMessage) {
      receiving.stop();
    }
    return payload;
  }

  private static int closeCode(byte[] payload) throws ProtocolViolation {
    if (payload.length == 0) {
      return Rfc6455.NORMAL;
    }
    int code = payload.length == 1 ? 0 : ByteBuffer.wrap(payload).getChar();
    require(Rfc6455.isCloseCode(code), "Invalid close code");
    return code;
  }

  private static void unmask(byte[] bytes, int offset, int length, int mask) {
    long key = Integer.toUnsignedLong(Integer.reverseBytes(mask));
    key |= key << 32;
    int end = offset + length;
    int at = offset;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      LONGS.set(bytes, at, (long) LONGS.get(bytes, at) ^ key);
    }
    for (; at < end; at++, key >>>= 8) {
      bytes[at] ^= (byte) key;
    }
  }

  private static void require(boolean condition, String reason) throws ProtocolViolation {
    if (!condition) {
      throw new ProtocolViolation(Rfc6455.PROTOCOL_ERROR, reason);
    }
  }
}
