package dev.antiphon.internal.cli.dial;

import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.pacing.PlayoutClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ShortBuffer;

/// Simulates the playback of replies, and keeps what a listener would have heard.
final class ReplyPlayer implements AutoCloseable {
  private static final int MAX_SAMPLES = AudioFiles.MAX_MINUTES * 60 * SpeechClip.RATE;

  private final AudioDecoder decoder;
  private final SampleFile heard = new SampleFile();
  private final PlayoutClock clock = new PlayoutClock();
  private int replyStart;

  ReplyPlayer(AudioDecoder decoder) throws IOException {
    this.decoder = decoder;
  }

  void beginReply() {
    replyStart = heard.count();
  }

  void play(ByteBuffer packet, long nowNanos) throws InterruptedException {
    int before = heard.count();
    decoder.decode(packet.array(), packet.arrayOffset(), packet.limit(), this::keep);
    clock.send(SpeechClip.nanos(heard.count() - before), nowNanos);
  }

  private void keep(short[] samples, int offset, int length) {
    if (heard.count() + length > MAX_SAMPLES) {
      throw new StreamException("The replies passed " + AudioFiles.MAX_MINUTES + " minutes");
    }
    heard.accept(samples, offset, length);
  }

  void setPaused(boolean paused, long nowNanos) {
    clock.freeze(paused, nowNanos);
  }

  /// Drops what has not been played.
  void clear(long nowNanos) {
    heard.dropLast((int) (clock.lead(nowNanos) * SpeechClip.RATE / 1_000_000_000));
    clock.clear(nowNanos);
  }

  boolean isPlaying(long nowNanos) {
    return clock.lead(nowNanos) > 0;
  }

  /// How much audio has come in the whole call, in nanoseconds.
  long received() {
    return clock.sent();
  }

  boolean hasPlayed(long position, long nowNanos) {
    return clock.played(nowNanos) >= position;
  }

  /// How much of the latest reply has been played.
  long playedMillis(long nowNanos) {
    return Math.max(0, SpeechClip.nanos(heard.count() - replyStart) - clock.lead(nowNanos))
        / 1_000_000;
  }

  /// Every reply, end to end, once the call is over.
  ShortBuffer heard() throws IOException, InterruptedException {
    decoder.finish(heard); // A decoder that resamples holds its last samples back.
    return heard.samples();
  }

  @Override
  public void close() throws IOException {
    decoder.close();
    heard.close();
  }
}
