package dev.antiphon.internal.cli.dial;

import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.AudioFiles;
import java.io.IOException;
import java.nio.ShortBuffer;

/// Plays replies on a clock, with no loudspeaker, and keeps what was heard.
final class ReplyPlayer implements AutoCloseable {
  private static final int MAX_SAMPLES = AudioFiles.MAX_MINUTES * 60 * SpeechClip.RATE;

  private final AudioDecoder decoder;
  private final SampleFile heard = new SampleFile();
  private int replyStart;
  private long endsNanos = System.nanoTime();
  private boolean paused;
  private long pausedNanos;

  ReplyPlayer(AudioDecoder decoder) throws IOException {
    this.decoder = decoder;
  }

  void beginReply() {
    replyStart = heard.count();
  }

  void play(ClientSocket.Packet packet) throws InterruptedException {
    int before = heard.count();
    decoder.decode(packet.opus().array(), 0, packet.opus().limit(), this::keep);
    long now = packet.arrivedNanos();
    endsNanos = clock(now) + queuedNanos(now) + SpeechClip.nanos(heard.count() - before);
  }

  private void keep(short[] samples, int offset, int length) {
    if (heard.count() + length > MAX_SAMPLES) {
      throw new StreamException("The replies passed " + AudioFiles.MAX_MINUTES + " minutes");
    }
    heard.accept(samples, offset, length);
  }

  void pause(long nowNanos) {
    pausedNanos = clock(nowNanos);
    paused = true;
  }

  void resume(long nowNanos) {
    endsNanos = nowNanos + queuedNanos(nowNanos);
    paused = false;
  }

  /// Drops what has not been played.
  void clear(long nowNanos) {
    heard.dropLast((int) (queuedNanos(nowNanos) * SpeechClip.RATE / 1_000_000_000));
    endsNanos = nowNanos;
    paused = false;
  }

  boolean isPlaying(long nowNanos) {
    return queuedNanos(nowNanos) > 0;
  }

  /// How much of the latest reply has been played.
  long playedMillis(long nowNanos) {
    return Math.max(0, SpeechClip.nanos(heard.count() - replyStart) - queuedNanos(nowNanos))
        / 1_000_000;
  }

  /// Every reply, end to end.
  ShortBuffer heard() throws IOException {
    return heard.samples();
  }

  private long queuedNanos(long nowNanos) {
    return Math.max(0, endsNanos - clock(nowNanos));
  }

  private long clock(long nowNanos) {
    return paused ? pausedNanos : nowNanos;
  }

  @Override
  public void close() throws IOException {
    decoder.close();
    heard.close();
  }
}
