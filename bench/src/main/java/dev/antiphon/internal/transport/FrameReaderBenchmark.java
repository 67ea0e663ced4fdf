package dev.antiphon.internal.transport;

import dev.antiphon.bench.Noise;
import dev.antiphon.bench.ShortRun;
import dev.antiphon.internal.limits.HeapShare;
import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/// Parses, unmasks and delivers one WebSocket frame, with no system call: each read lends one frame
/// from memory. It shares the socket's package to reach the reader.
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls the set-up.
public class FrameReaderBenchmark extends ShortRun {
  /// The reader returns only at a close frame, which follows this many. They are within a
  /// connection's burst, and each invocation has a new connection.
  private static final int FRAMES = 200_000;

  private static final int MASK = 0x37FA219D;

  /// 20 ms of Opus, and a stock append of 20 ms.
  @Param({"80", "1328"})
  public int bytes;

  private final SummingReceiver receiver = new SummingReceiver();
  private FrameReader reader;

  @Setup(Level.Invocation)
  public void connect() {
    var stream =
        new SocketStream(
            new RepeatingTransport(frame(Rfc6455.BINARY, bytes), frame(Rfc6455.CLOSE, 0)),
            new byte[0]);
    reader =
        new FrameReader(
            stream, new WaitTimer(), bytes, HeapShare.OF_THIS_JVM.forNobody(), receiver);
  }

  private static ByteBuffer frame(int opcode, int length) {
    var frame = ByteBuffer.allocate(8 + length).put((byte) (Rfc6455.FINAL_BIT | opcode));
    if (length < Rfc6455.LENGTH_IN_2_BYTES) {
      frame.put((byte) (Rfc6455.MASK_BIT | length));
    } else {
      frame.put((byte) (Rfc6455.MASK_BIT | Rfc6455.LENGTH_IN_2_BYTES)).putShort((short) length);
    }
    return frame.putInt(MASK).put(Noise.bytes(length)).flip();
  }

  @Benchmark
  @OperationsPerInvocation(FRAMES)
  public long read() throws Exception {
    reader.readUntilClose();
    return receiver.value;
  }

  private static final class RepeatingTransport implements Transport {
    private final ByteBuffer audio;
    private final ByteBuffer close;
    private int left = FRAMES;

    RepeatingTransport(ByteBuffer audio, ByteBuffer close) {
      this.audio = audio;
      this.close = close;
    }

    @Override
    public ByteBuffer read() {
      return left-- > 0 ? audio.rewind() : close;
    }

    @Override
    public boolean hasInput() {
      return true;
    }

    @Override
    public void write(ByteBuffer unsent) {}

    @Override
    public void abort() {}

    @Override
    public void close() {}
  }

  private static final class SummingReceiver implements FrameReader.Receiver {
    long value;

    @Override
    public void message(boolean text, byte[] payload, int offset, int length) {
      value += payload[offset + length - 1];
    }

    @Override
    public void oversized(long limitBytes) {
      throw new IllegalStateException("The frame was skipped");
    }

    @Override
    public void outOfRoom() {}

    @Override
    public void ping(byte[] payload) {}
  }
}
