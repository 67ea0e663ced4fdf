package dev.antiphon.providers.deepgram;

import static dev.antiphon.providers.deepgram.Result.ROUNDING_MILLIS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.streaming.CallSocket;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.VendorConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One stream of audio to Deepgram, which carries utterances one after another.
///
/// The protocol has no ids and no cancel. So each [Utterance] owns a stretch of the stream, and
/// results are shared out by their times. One uploads at a time; earlier ones may still be waiting
/// for their text.
final class DeepgramConnection extends VendorConnection {
  private static final int BYTES_PER_MILLI = 2 * AudioSource.FORMAT.rate() / 1000;
  private static final int MESSAGE_BYTES = 250 * BYTES_PER_MILLI;
  private static final int KEEP_ALIVE_PATIENCES = 4;
  private static final int MAX_TEXT_CHARS = 100_000;

  /// The service works at up to 1.25 times real time, however fast the audio comes.
  private static final long WORK_NANOS_PER_MILLI = 800_000;

  /// How far an upload may run ahead of that work. What is sent cannot be taken back.
  private static final long LEAD_MILLIS = 3_000;

  /// Results come about this often, even for silence.
  private static final long RESULT_EVERY_MILLIS = 1_000;

  private static final long MAX_LAG_MILLIS = 3 * RESULT_EVERY_MILLIS;

  /// Silence between two utterances, so that no word can be taken to span both.
  private static final int GAP_MILLIS = 200;

  private final SocketEndpoint endpoint;
  private final List<Utterance> utterances = new ArrayList<>();
  private @Nullable Utterance uploading;
  private long sentBytes;
  private long heardUpTo;
  private long finalUpTo;

  /// When the service should have got through all that was sent, by [System#nanoTime].
  private long caughtUpAt = System.nanoTime();

  DeepgramConnection(CallSocket<DeepgramConnection> owner, SocketEndpoint endpoint) {
    super(owner, endpoint.patience().multipliedBy(KEEP_ALIVE_PATIENCES));
    this.endpoint = endpoint;
  }

  /// Gives the stream to an utterance, unless it would have to wait behind another's audio.
  synchronized boolean begin(Utterance utterance) {
    if (uploading != null || caughtUpAt - System.nanoTime() > patienceNanos) {
      return false;
    }
    if (hasOpenSegment()) {
      sendAudio(new byte[GAP_MILLIS * BYTES_PER_MILLI]);
    }
    utterance.beginAt(position());
    utterances.add(utterance);
    uploading = utterance;
    return true;
  }

  /// Sends audio, and waits whenever it is too far ahead of the service.
  synchronized void upload(Utterance utterance, byte[] pcm) throws InterruptedException {
    for (int at = 0; at < pcm.length; at += MESSAGE_BYTES) {
      for (long wait; (wait = nanosOverLead()) > 0 && utterance.failure == null; ) {
        NANOSECONDS.timedWait(this, wait);
      }
      throwIfFailed(utterance);
      // Counted in audio, since a source may pause for as long as it likes.
      long unanswered = position() - utterance.heard;
      if (unanswered > LEAD_MILLIS + endpoint.timeout().toMillis()) {
        throw failures.timeout("sent no result").toException();
      }
      if (unanswered > RESULT_EVERY_MILLIS) {
        expectAnswer();
      }
      sendAudio(Arrays.copyOfRange(pcm, at, Math.min(pcm.length, at + MESSAGE_BYTES)));
    }
  }

  private long nanosOverLead() {
    return caughtUpAt - System.nanoTime() - LEAD_MILLIS * WORK_NANOS_PER_MILLI;
  }

  private void sendAudio(byte[] pcm) {
    long now = System.nanoTime();
    sentBytes += pcm.length;
    caughtUpAt =
        now + Math.max(0, caughtUpAt - now) + pcm.length * WORK_NANOS_PER_MILLI / BYTES_PER_MILLI;
    send(pcm);
  }

  private long position() {
    return sentBytes / BYTES_PER_MILLI;
  }

  /// Ends the utterance's audio, and waits for its text. An answer to `Finalize` is not promised,
  /// so after a short wait the last partial stands, if it is about nearly all the audio.
  synchronized String awaitText(Utterance utterance) throws InterruptedException {
    endAudio(utterance);
    if (!utterance.isComplete()) {
      expectAnswer();
    }
    while (!utterance.isComplete()) {
      throwIfFailed(utterance);
      boolean stalled = utterance.to - utterance.heard > MAX_LAG_MILLIS;
      long left = utterance.dueAt + graceNanos(utterance, stalled) - System.nanoTime();
      if (left > 0) {
        NANOSECONDS.timedWait(this, left);
      } else if (!utterance.isAnswered()) {
        throw failures.timeout("sent no result").toException();
      } else if (stalled) {
        throw failures
            .of(Failure.Kind.TIMEOUT, "timeout", "stopped answering in mid-utterance")
            .toException();
      } else {
        break;
      }
    }
    return utterance.text();
  }

  private long graceNanos(Utterance utterance, boolean stalled) {
    if (!utterance.isAnswered()) {
      return endpoint.timeout().toNanos();
    }
    // Giving up on these loses the turn, and not just its last word.
    return stalled || utterance.text().isEmpty() ? 2 * patienceNanos : 7 * patienceNanos / 10;
  }

  /// Frees the stream for the next utterance, and has the service close this one's segment.
  private void endAudio(Utterance utterance) {
    if (!utterance.equals(uploading)) {
      return;
    }
    uploading = null;
    utterance.to = position();
    long now = System.nanoTime();
    utterance.dueAt = now + Math.max(0, caughtUpAt - now);
    notifyAll();
    if (hasOpenSegment()) {
      send(DeepgramProtocol.FINALIZE);
    }
  }

  private boolean hasOpenSegment() {
    return finalUpTo < position() - ROUNDING_MILLIS;
  }

  /// Forgets the utterance, whose later results then belong to nobody.
  void finish(Utterance utterance, boolean timedOut) {
    synchronized (this) {
      endAudio(utterance);
      utterances.remove(utterance);
    }
    if (timedOut) {
      replace();
    }
    release();
  }

  /// Wakes the utterance's thread, wherever it waits. Any thread may call it.
  void fail(Utterance utterance, Failure cause) {
    synchronized (this) {
      if (utterance.failure != null || !utterances.contains(utterance)) {
        return;
      }
      utterance.failure = cause;
      notifyAll();
    }
    utterance.audio.abort(cause.toException());
  }

  private static void throwIfFailed(Utterance utterance) {
    if (utterance.failure != null) {
      throw utterance.failure.toException();
    }
  }

  @Override
  protected synchronized void received(JsonNode message, int chars) {
    if (!Json.text(message, "type").equals("Results")) {
      return;
    }
    Result result = Result.of(message);
    long now = System.nanoTime();
    long reached = Math.min(result.end(), position());
    if (reached > heardUpTo) {
      heardUpTo = reached;
      caughtUpAt = now + (position() - reached) * WORK_NANOS_PER_MILLI;
    }
    if (result.isFinal()) {
      finalUpTo = Math.max(finalUpTo, reached);
    }
    for (Utterance utterance : utterances) {
      if (utterance.take(result) && utterance.to != Utterance.OPEN) {
        utterance.dueAt = now + (utterance.to - utterance.heard) * WORK_NANOS_PER_MILLI;
      }
      if (utterance.text().length() > MAX_TEXT_CHARS) {
        throw failures
            .of(Failure.Kind.BAD_RESPONSE, "too_long", "sent text without end")
            .toException();
      }
    }
    notifyAll();
  }

  @Override
  protected synchronized void idle() {
    if (sentBytes == 0 && uploading == null) {
      // In case `KeepAlive` does not hold a socket that has never had audio.
      sendAudio(new byte[GAP_MILLIS * BYTES_PER_MILLI]);
    }
    send(DeepgramProtocol.KEEP_ALIVE);
  }

  @Override
  protected void ended(Failure cause) {
    List<Utterance> waiting;
    synchronized (this) {
      waiting = List.copyOf(utterances);
    }
    waiting.forEach(utterance -> fail(utterance, cause));
  }
}
