package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Carries input audio to a provider: converted, cut into packets and [paced][UploadPacer]. Live
/// audio that was held up catches up by [skipping silence][SilenceSkipper].
///
/// It takes one chunk at a time, when it [is idle][#isIdle], and decodes a large one only as fast
/// as it goes up. It starts [paused][#pause]. Only the loop's thread uses it, and its listener may
/// call any method.
public final class AudioUploader {
  private static final int SLICE_BYTES = 4_096;

  /// A held-back upload wakes for several packets at a time.
  private static final long BATCH_NANOS = 60_000_000;

  private static final long GAP_NANOS = 100_000_000;

  /// Audio that was sent ahead puts off the keep-alive by no more than this.
  private static final long MAX_COVERED_NANOS = 500_000_000;

  /// The longest gap that silence makes up for.
  private static final long MAX_OWED_NANOS = GAP_NANOS + UploadPacer.LEAD_NANOS;

  /// Audio that has waited longer is a backlog, and not jitter.
  private static final long LATE_NANOS = 100_000_000;

  /// Where the packets go.
  public interface Listener {
    /// The next packet, never empty. Nobody may change it.
    void send(byte[] packet);

    /// A chunk could not be decoded, and the rest of it was dropped. A bare Opus route may go on;
    /// any other is of no further use.
    void badAudio(BadAudioException cause);

    /// This much of the latest audio was silence, and will not be sent.
    default void skipped(long nanos) {}
  }

  private final Deque<byte[]> packets = new ArrayDeque<>();
  private final UploadPacer pacer = new UploadPacer();
  private final EventLoop loop;
  private final Listener listener;
  private final Packetizer packetizer;
  private final SilenceSkipper skipper;
  private final Timer timer;

  private Chunk.@Nullable Audio undecoded;
  private long arrival;
  private int decodedBytes;
  private boolean tailWanted;
  private @Nullable Runnable whenSent;
  private boolean paused = true;
  private boolean keepingAlive;

  /// When the provider will have played through all that it was sent.
  private long coveredUntil;

  private long silenceAt;

  private AudioUploader(
      EventLoop loop, Listener listener, Function<Consumer<byte[]>, Packetizer> packetizer) {
    this.loop = loop;
    this.listener = listener;
    this.packetizer = packetizer.apply(this::queue);
    skipper = new SilenceSkipper(this.packetizer, packets::add);
    timer = loop.timer(this::pump);
    loop.atEnd(this::discard);
  }

  /// Sends 16 kHz mono PCM, `packetMillis` to a packet.
  public static AudioUploader pcm(EventLoop loop, int packetMillis, Listener listener) {
    return new AudioUploader(loop, listener, out -> new PcmPacketizer(packetMillis, out));
  }

  /// Sends mono 20 ms Opus packets.
  public static AudioUploader opus(EventLoop loop, Listener listener) {
    return new AudioUploader(loop, listener, OpusPacketizer::new);
  }

  /// For a provider that takes audio faster than real time. The upload may run further ahead than
  /// 200 ms, and catches up by its pace, with nothing skipped.
  public void allowLead(Duration lead) {
    pacer.leadNanos = lead.toNanos();
    pacer.mayGoFaster = true;
  }

  /// Sets how much of each pause goes up even from a backlog, if not 1.5 s.
  public void keepPauses(Duration pause) {
    skipper.keep(pause);
  }

  /// Sends the PCM that waits to fill a packet, and leaves the route open.
  public void flush() {
    packetizer.flush();
    pump();
  }

  /// Whether every whole packet has gone, so that it takes another chunk.
  public boolean isIdle() {
    return undecoded == null && packets.isEmpty() && !tailWanted && whenSent == null;
  }

  /// The chunk on offer opens a route. The silence before it is not a delay to catch up on.
  public void begin() {
    pacer.beginAt(loop.arrival());
  }

  /// Takes the next chunk of the route, whose format [InputRoute#checkFormat] has passed.
  public void write(Chunk.Audio audio) {
    if (!isIdle()) {
      throw new IllegalStateException("The uploader still holds earlier audio");
    }
    if (audio.bytes().length > 0) {
      undecoded = audio;
      arrival = loop.arrival();
      decodedBytes = 0;
      pump();
    }
  }

  /// Ends the route. `then` runs after its last packet has gone, which may be at once.
  public void end(Runnable then) {
    tailWanted = true;
    whenSent = then;
    pump();
  }

  /// Drops what has not gone, and the action given to [#end], and frees the codecs. The next chunk
  /// starts a new route.
  public void discard() {
    undecoded = null;
    tailWanted = false;
    whenSent = null;
    packets.clear();
    skipper.reset();
    packetizer.reset();
  }

  /// Holds packets back, while there is no session.
  public void pause() {
    paused = true;
    timer.cancel();
  }

  public void resume() {
    paused = false;
    coveredUntil = loop.now();
    silenceAt = coveredUntil + GAP_NANOS;
    pump();
  }

  /// Sets whether silence goes up, at real-time pace, once the audio has run out for 100 ms.
  public void keepAlive(boolean wanted) {
    keepingAlive = wanted;
    timer.at(loop.now());
  }

  private void queue(byte[] packet) {
    long now = loop.now();
    boolean late = !pacer.mayGoFaster && now - arrival > LATE_NANOS && pacer.hasCredit(now);
    long skipped = skipper.offer(packet, late);
    if (skipped > 0) {
      pacer.skipped(skipped);
      listener.skipped(skipped);
    }
  }

  private void pump() {
    long now = loop.now();
    while (!paused) {
      if (!packets.isEmpty()) {
        if (pacer.nextAt() > now) {
          timer.at(pacer.nextAt() + BATCH_NANOS);
          return;
        }
        send(packets.remove(), now);
      } else if (undecoded != null || tailWanted) {
        convert();
      } else if (whenSent != null) {
        Runnable then = whenSent;
        whenSent = null;
        then.run();
      } else if (keepingAlive && silenceAt <= now) {
        sendSilence(now);
      } else {
        timer.at(keepingAlive ? silenceAt : Timer.NEVER);
        return;
      }
    }
  }

  private void send(byte[] packet, long now) {
    long nanos = packetizer.nanos(packet);
    pacer.sent(nanos, now);
    coveredUntil = Math.min(Math.max(coveredUntil, now) + nanos, now + MAX_COVERED_NANOS);
    silenceAt = coveredUntil + GAP_NANOS;
    listener.send(packet);
  }

  /// Silence goes faster than real time until it has also made up for the wait before it. Otherwise
  /// each gap would leave the upload further behind.
  private void sendSilence(long now) {
    packetizer.flush();
    byte[] packet = packets.isEmpty() ? packetizer.silence() : packets.remove();
    long nanos = packetizer.nanos(packet);
    coveredUntil = Math.max(coveredUntil, now - MAX_OWED_NANOS) + nanos;
    pacer.filledUntil(coveredUntil);
    silenceAt =
        Math.max(coveredUntil, Math.max(silenceAt, now - UploadPacer.LEAD_NANOS) + nanos * 4 / 5);
    listener.send(packet);
  }

  private void convert() {
    try {
      if (undecoded != null) {
        convertSlice(undecoded);
      } else {
        convertTail();
      }
    } catch (BadAudioException e) {
      undecoded = null;
      listener.badAudio(e);
    } catch (InterruptedException e) {
      throw new AssertionError("No sink here waits", e);
    }
  }

  private void convertSlice(Chunk.Audio audio) throws InterruptedException {
    int offset = decodedBytes;
    int left = audio.bytes().length - offset;
    boolean indivisible = audio.format().encoding() == AudioFormat.Encoding.OPUS;
    int length = indivisible ? left : Math.min(left, SLICE_BYTES);
    decodedBytes += length;
    if (length == left) {
      undecoded = null;
    }
    packetizer.write(audio.format(), audio.bytes(), offset, length);
  }

  private void convertTail() throws InterruptedException {
    tailWanted = false;
    try {
      packetizer.finish();
    } finally {
      packetizer.reset();
    }
  }
}
