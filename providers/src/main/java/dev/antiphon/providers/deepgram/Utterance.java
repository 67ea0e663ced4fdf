package dev.antiphon.providers.deepgram;

import static dev.antiphon.providers.deepgram.Result.ROUNDING_MILLIS;

import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.RecognitionSession;
import org.jspecify.annotations.Nullable;

/// One recognition's stretch of a socket's audio, and the text of that stretch alone. Positions are
/// milliseconds of the socket's audio. Its connection's monitor guards it.
final class Utterance {
  static final long OPEN = Long.MAX_VALUE;

  /// An answer to `Finalize` may leave this much of the audio out.
  private static final long FINALIZE_SLACK_MILLIS = 500;

  /// So little audio after a pause holds no word, and may be too little for `Finalize` to answer.
  private static final long TAIL_MILLIS = 250;

  final AudioSource audio;
  long from;
  long to = OPEN;

  /// How far results have reached.
  long heard;

  /// When the vendor should have got through all its audio, by [System#nanoTime].
  long dueAt;

  @Nullable Failure failure;

  private final RecognitionSession.Listener listener;
  private String finals = "";
  private String interim = "";
  private long finalUpTo;
  private boolean finalized;
  private boolean paused;
  private String reported = "";
  private boolean reportedEndpoint;

  Utterance(AudioSource audio, RecognitionSession.Listener listener) {
    this.audio = audio;
    this.listener = listener;
  }

  void beginAt(long position) {
    from = position;
    heard = position;
    finalUpTo = position;
  }

  /// Takes its share of a result, and says whether that reached further into its audio.
  boolean take(Result result) {
    boolean earlier = result.end() <= from + ROUNDING_MILLIS;
    if (earlier || isComplete() || failure != null) {
      return false;
    }
    if (result.start() >= to - ROUNDING_MILLIS && result.end() - ROUNDING_MILLIS > to) {
      finalized = true; // The vendor has gone on to the next, so the last partial stands.
      return false;
    }
    String text = result.textBetween(from, to);
    if (result.isFinal()) {
      finals = Transcripts.join(finals, text);
      interim = "";
      finalUpTo = Math.max(finalUpTo, result.end());
      finalized = result.fromFinalize() && result.end() >= to - FINALIZE_SLACK_MILLIS;
    } else {
      interim = text;
    }
    paused = result.speechFinal() || (paused && text.isEmpty());
    report(result.speechFinal());
    long before = heard;
    heard = Math.max(heard, Math.min(result.end(), to));
    return heard > before;
  }

  private void report(boolean endpoint) {
    String text = text();
    if (!text.equals(reported) || (endpoint && !reportedEndpoint && !text.isEmpty())) {
      reported = text;
      reportedEndpoint = endpoint;
      listener.partial(text, endpoint);
    }
  }

  /// Whether any result has been about its audio.
  boolean isAnswered() {
    return heard > from || finalized;
  }

  boolean isComplete() {
    return finalized
        || (isAnswered() && finalUpTo >= to - (paused ? TAIL_MILLIS : ROUNDING_MILLIS));
  }

  String text() {
    return Transcripts.join(finals, interim);
  }
}
