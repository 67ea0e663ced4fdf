package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.ForwardingCall;
import dev.antiphon.internal.limits.Rate;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.OpusPackets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// A call whose client is held to the rates of audio and events, and may not leave it idle.
final class LimitedCall extends ForwardingCall {
  private final Rate.Allowance audio = Rate.AUDIO.allowance();
  private final Rate.Allowance events = Rate.EVENTS.allowance();
  private final Duration maxIdle;
  private final IdleWatch idle = new IdleWatch();
  private final Runnable onClose;
  private AudioFormat format = AudioFormat.of(AudioFormat.Encoding.PCM);
  private boolean closed;

  LimitedCall(Call inner, Duration maxIdle, Runnable onClose) {
    super(inner);
    this.maxIdle = maxIdle;
    this.onClose = onClose;
  }

  @Override
  public void start(CallOptions options, CallClient client) {
    format = options.inputFormat();
    if (maxIdle.isZero()) {
      super.start(options, client);
    } else {
      super.start(options, idle.watch(client));
      idle.start(this, maxIdle);
    }
  }

  @Override
  public void hear(byte[] bytes, int offset, int length) throws InterruptedException {
    idle.stir();
    audio.spend(micros(format, bytes, offset, length));
    super.hear(bytes, offset, length);
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    idle.stir();
    events.spend(1);
    if (command instanceof Command.Configure(CallOptions options)) {
      format = options.inputFormat();
    } else if (command instanceof Command.AddItem add
        && add.speech() instanceof Chunk.Audio speech) {
      audio.spend(micros(speech.format(), speech.bytes(), 0, speech.bytes().length));
    }
    super.submit(command, requestId);
  }

  /// Counts too, since it is how a mistaken event is answered.
  @Override
  public void inOrder(Message message) throws InterruptedException {
    events.spend(1);
    super.inOrder(message);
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
    }
    super.close();
  }
}
