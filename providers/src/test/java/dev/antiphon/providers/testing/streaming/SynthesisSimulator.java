package dev.antiphon.providers.testing.streaming;

import dev.antiphon.providers.testing.doubao.Tones;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/// A simulated synthesiser. Each word lasts [#WORD_MILLIS], and a text is one tone, chosen by its
/// length. Audio comes in chunks that end in mid-word, as fast as the client reads.
public abstract class SynthesisSimulator extends SocketSimulator {
  public static final int WORD_MILLIS = 250;

  static final int CHUNK_MILLIS = 300;
  static final List<Integer> RATES = List.of(8_000, 16_000, 22_050, 24_000, 44_100, 48_000);

  /// One context's replies, in its vendor's format.
  interface Replies {
    /// The audio of this stretch of the text, and its timings.
    void chunk(String base64, List<String> words, int fromMillis, int toMillis);

    void done();

    /// A 429 or a 500.
    void error(int status);

    boolean isCancelled();
  }

  private volatile Duration chunkDelay = Duration.ZERO;

  SynthesisSimulator() {}

  /// The 16-bit PCM that this text is given.
  public static byte[] speech(String text, int rate) {
    return Tones.pcm(text.strip().length() % Tones.COUNT, rate, words(text).size() * WORD_MILLIS);
  }

  private static List<String> words(String text) {
    return List.of(text.strip().split("\\s+", -1));
  }

  /// Waits this long before each chunk.
  public void chunkDelay(Duration delay) {
    chunkDelay = delay;
  }

  /// Answers on a thread of its own, so that contexts overlap.
  void generate(Connection connection, String text, int rate, Replies replies) {
    Fault fault = takeFault();
    Thread.startVirtualThread(
        () -> {
          switch (fault) {
            case RATE_LIMITED -> replies.error(429);
            case SERVER_ERROR -> replies.error(500);
            case RESET -> connection.kill();
            case HANG -> {}
            case EMPTY -> replies.done();
            case NONE, CUT, ENDLESS -> speak(connection, text, rate, replies, fault);
          }
        });
  }

  private void speak(Connection connection, String text, int rate, Replies replies, Fault fault) {
    byte[] pcm = speech(text, rate);
    List<String> words = words(text);
    int millis = words.size() * WORD_MILLIS;
    boolean first = true;
    do {
      for (int from = 0; from < millis; from += CHUNK_MILLIS) {
        LockSupport.parkNanos(chunkDelay.toNanos());
        if (!connection.isOpen()) {
          return;
        }
        int to = Math.min(millis, from + CHUNK_MILLIS);
        byte[] chunk = Arrays.copyOfRange(pcm, offset(from, rate), offset(to, rate));
        replies.chunk(
            Base64.getEncoder().encodeToString(chunk), first ? words : List.of(), from, to);
        if (fault == Fault.CUT) {
          connection.kill();
        }
        if (replies.isCancelled()) { // Only now, since some audio follows a cancel.
          return;
        }
      }
      first = false;
    } while (fault == Fault.ENDLESS);
    replies.done();
  }

  private static int offset(int millis, int rate) {
    return (int) (2 * ((long) millis * rate / 1000));
  }
}
