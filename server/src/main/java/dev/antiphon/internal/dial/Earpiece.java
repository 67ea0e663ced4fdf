package dev.antiphon.internal.dial;

import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.AudioFiles;
import java.util.Arrays;

/// Plays replies on a clock, with no loudspeaker, and keeps what was heard.
final class Earpiece implements AutoCloseable {
  private static final int MAX_SAMPLES = AudioFiles.MAX_MINUTES * 60 * Remark.RATE;

  private final AudioDecoder decoder;
  private short[] heard = new short[Remark.RATE];
  private int count;
  private int replyStart;
  private long endsNanos = System.nanoTime();
  private boolean paused;
  private long pausedNanos;

  Earpiece(AudioDecoder decoder) {
    this.decoder = decoder;
  }

  void beginReply() {
    replyStart = count;
  }

  void play(Line.Packet packet) throws InterruptedException {
    int before = count;
    decoder.decode(packet.opus().array(), 0, packet.opus().limit(), this::keep);
    long now = packet.arrivedNanos();
    endsNanos = clock(now) + queuedNanos(now) + Remark.nanos(count - before);
  }

  private void keep(short[] samples, int offset, int length) {
    if (count + length > MAX_SAMPLES) {
      throw new StreamException("The replies passed " + AudioFiles.MAX_MINUTES + " minutes");
    }
    if (count + length > heard.length) {
      heard = Arrays.copyOf(heard, 2 * (count + length));
    }
    System.arraycopy(samples, offset, heard, count, length);
    count += length;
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
    count -= (int) (queuedNanos(nowNanos) * Remark.RATE / 1_000_000_000);
    endsNanos = nowNanos;
    paused = false;
  }

  boolean isPlaying(long nowNanos) {
    return queuedNanos(nowNanos) > 0;
  }

  /// How much of the latest reply has been played.
  long playedMillis(long nowNanos) {
    return Math.max(0, Remark.nanos(count - replyStart) - queuedNanos(nowNanos)) / 1_000_000;
  }

  /// Every reply, end to end.
  short[] heard() {
    return Arrays.copyOf(heard, count);
  }

  private long queuedNanos(long nowNanos) {
    return Math.max(0, endsNanos - clock(nowNanos));
  }

  private long clock(long nowNanos) {
    return paused ? pausedNanos : nowNanos;
  }

  @Override
  public void close() {
    decoder.close();
  }
}
