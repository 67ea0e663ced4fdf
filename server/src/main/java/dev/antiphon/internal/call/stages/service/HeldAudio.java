package dev.antiphon.internal.call.stages.service;

import dev.antiphon.internal.limits.AudioReservation;
import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.StreamException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/// What a push-to-talk client appends during a reply, until it is cleared or opens the next turn.
///
/// All that is kept must go up, at about the speed of speech, before that turn is answered. So an
/// open microphone's audio expires, by the clock; a recording that is appended at once stays whole.
///
/// **Threads.** The reader's, except for [#close].
///
/// **When full.** An append drops what has waited for ten seconds or, if all is silent PCM, for
/// half a second. Past 16 MiB it is refused, as is an upload for which the [HeapShare] has no room.
final class HeldAudio implements AutoCloseable {
  private static final long KEEP_NANOS = 10_000_000_000L;
  private static final long KEEP_SILENCE_NANOS = 500_000_000;
  private static final int MAX_BYTES = 16 << 20;

  /// The costliest input: 48 kHz PCM in small pieces.
  static final int BYTES_PER_SECOND = 104_000;

  private static final int PIECE_OVERHEAD_BYTES = 64;

  /// 54 dB below full scale, which no speech stays under.
  private static final int SILENT_PEAK = 64;

  @SuppressWarnings("ArrayRecordComponent") // Nobody changes it.
  record Piece(byte[] bytes, long micros, long arrivalNanos) {}

  private final Deque<Piece> pieces = new ArrayDeque<>();
  private final AudioReservation reservation;
  private boolean silent = true;
  private long micros;
  private int weight;

  HeldAudio(CallMemory memory) {
    reservation = memory.openForAudio(BYTES_PER_SECOND, 0);
  }

  void add(Piece piece, AudioFormat.Encoding encoding) {
    long oldest = piece.arrivalNanos() - (silent ? KEEP_SILENCE_NANOS : KEEP_NANOS);
    while (!pieces.isEmpty() && pieces.getFirst().arrivalNanos() - oldest < 0) {
      poll();
    }
    if (weight + weightOf(piece) > MAX_BYTES) {
      String message = "The input buffer holds 16 MiB. Commit or clear it.";
      throw new StreamException(message, "input_audio_buffer_full", true, null);
    }
    if (!reservation.resize(weight + weightOf(piece))) {
      throw new StreamException(HeapShare.REFUSAL, "input_audio_buffer_full", true, null);
    }
    silent =
        (silent || pieces.isEmpty())
            && encoding == AudioFormat.Encoding.PCM
            && isSilent(piece.bytes());
    pieces.add(piece);
    micros += piece.micros();
    weight += weightOf(piece);
  }

  long micros() {
    return micros;
  }

  @Nullable Piece poll() {
    Piece piece = pieces.poll();
    if (piece != null) {
      micros -= piece.micros();
      weight -= weightOf(piece);
      reservation.resize(weight);
    }
    return piece;
  }

  void clear() {
    pieces.clear();
    micros = 0;
    weight = 0;
    reservation.resize(0);
  }

  @Override
  public void close() {
    reservation.close();
  }

  private static int weightOf(Piece piece) {
    return PIECE_OVERHEAD_BYTES + piece.bytes().length;
  }

  private static boolean isSilent(byte[] pcm) {
    for (int i = 1; i < pcm.length; i += 2) {
      if (Math.abs((pcm[i] << 8) | (pcm[i - 1] & 0xff)) > SILENT_PEAK) {
        return false;
      }
    }
    return true;
  }
}
