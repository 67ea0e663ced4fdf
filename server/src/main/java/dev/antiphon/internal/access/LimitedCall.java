package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.FactSink;
import dev.antiphon.internal.call.ForwardingCall;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.RestoredCall;
import dev.antiphon.internal.limits.CpuBoundWork;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.internal.limits.Rate;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.OpusPackets;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/// A call whose client is held to the rates of audio and events, and may not leave it idle.
final class LimitedCall extends ForwardingCall {
  /// A few milliseconds' decoding and resampling.
  private static final int SLICE_BYTES = 128 * 1024;

  private static final int BATCH_EVENTS = 16;
  private static final long FLOOD_NANOS = 100_000_000;
  private static final long REST_NANOS = 2_000_000;

  private static final int FREE_HISTORY_BYTES = 32 * 1024;

  private final Rate.Allowance audio = Rate.AUDIO.allowance();
  private final Rate.Allowance events = Rate.EVENTS.allowance();
  private final Duration maxIdle;
  private final IdleWatch idle;
  private final Runnable onClose;
  private final HeapShare.Reservation restored;
  private AudioFormat format = AudioFormat.of(AudioFormat.Encoding.PCM);
  private boolean pushesToTalk;
  private int batch;
  private long batchStartNanos = System.nanoTime();
  private boolean closed;

  LimitedCall(Call inner, Duration maxIdle, Runnable onClose) {
    super(inner);
    this.maxIdle = maxIdle;
    this.onClose = onClose;
    idle = new IdleWatch(inner, maxIdle);
    restored = inner.memory().open(FREE_HISTORY_BYTES);
  }

  /// A history counts again when it comes back. Without room, the call stays resumable.
  @Override
  public void resume(RestoredCall past, FactSink sink, Instant expiresAt) {
    long chars = past.chars();
    super.resume(past, sink, expiresAt);
    if (!restored.resize(Character.BYTES * chars)) {
      end(
          CallClient.Ending.OVERLOADED,
          new Problem(Problem.Kind.LIMIT_EXCEEDED, HeapShare.REFUSAL));
    }
  }

  @Override
  public void start(CallOptions options, CallClient client) {
    configure(options);
    if (maxIdle.isZero()) {
      super.start(options, client);
    } else {
      super.start(options, idle.watch(client));
      idle.start();
    }
  }

  private void configure(CallOptions options) {
    format = options.inputFormat();
    pushesToTalk = options.turnDetection() == null;
  }

  @Override
  public void hear(byte[] bytes, int offset, int length) throws InterruptedException {
    audio.spend(micros(format, bytes, offset, length));
    int done = 0;
    for (; length - done > SLICE_BYTES && !isOpus(); done += SLICE_BYTES) {
      super.hear(bytes, offset + done, SLICE_BYTES);
      CpuBoundWork.yieldCarrier();
    }
    super.hear(bytes, offset + done, length - done);
    if (pushesToTalk) {
      idle.pushed(format.encoding(), bytes, offset, length);
    }
  }

  private boolean isOpus() {
    return format.encoding() == AudioFormat.Encoding.OPUS;
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    idle.submitted(command);
    countEvent();
    if (command instanceof Command.Configure(CallOptions options)) {
      configure(options);
    } else if (command instanceof Command.AddItem add && add.speech() != null) {
      Chunk.Audio speech = add.speech();
      audio.spend(micros(speech.format(), speech.bytes(), 0, speech.bytes().length));
    }
    super.submit(command, requestId);
  }

  /// Counts too, since it is how a mistaken event is answered.
  @Override
  public void inOrder(Message message) throws InterruptedException {
    countEvent();
    super.inOrder(message);
  }

  /// A flood keeps the reader, the call thread and the writer waking one another, which would leave
  /// no carrier for anything else. So it is slowed until it is refused.
  private void countEvent() {
    events.spend(1);
    if (++batch == BATCH_EVENTS) {
      if (System.nanoTime() - batchStartNanos < FLOOD_NANOS) {
        LockSupport.parkNanos(REST_NANOS);
      }
      batch = 0;
      batchStartNanos = System.nanoTime();
    }
  }

  private static long micros(AudioFormat format, byte[] bytes, int offset, int length) {
    return switch (format.encoding()) {
      case OPUS -> OpusPackets.samples(bytes, offset, length) * 1_000_000L / OpusPackets.RATE;
      case PCM -> length * 500_000L / format.rate();
      default -> length * 1_000_000L / format.rate();
    };
  }

  /// The key's slot goes first, so that a client that redials at once finds it free.
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      onClose.run();
      idle.close();
      restored.close();
    }
    super.close();
  }
}
