package dev.antiphon.providers.internal.streaming;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.session.SynthesisSession.AudioOut;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// One request for a sentence. Its id is never used again, so late audio has nowhere to go.
///
/// **Threads.** The connection's reader passes speech on under this monitor, while the thread that
/// asked waits for the outcome. Any thread may fail it, and takes no monitor to do so.
final class SynthesisContext {
  /// Far more than the longest sentence takes, even in digits.
  private static final long MAX_MILLIS = 300_000;

  final String id = UUID.randomUUID().toString();

  /// Set and read by the thread that asks.
  boolean sentOnOpenSocket;

  private final ContextProtocol protocol;
  private final SocketFailures failures;
  private final AudioFormat format;
  private final AudioOut out;
  private final ContextProtocol.WordReader words;

  private final CountDownLatch done = new CountDownLatch(1);
  private final AtomicBoolean over = new AtomicBoolean();
  private volatile @Nullable RuntimeException failure;
  private volatile long progressAt = System.nanoTime();
  private volatile boolean answered;
  private long bytes;

  SynthesisContext(ContextProtocol protocol, AudioOut out) {
    this.protocol = protocol;
    this.out = out;
    failures = new SocketFailures(protocol);
    format = AudioFormat.pcm(protocol.options().sampleRate());
    words = protocol.wordsTo(out);
  }

  /// Whether its failure only shows that the socket had died while it was idle.
  boolean foundStaleSocket(Failure cause) {
    return sentOnOpenSocket && !answered && cause.kind() == Failure.Kind.UNREACHABLE;
  }

  /// Passes a message on, and says whether anyone still wanted it.
  synchronized boolean receive(JsonNode message) {
    if (over.get()) {
      return false;
    }
    answered = true;
    try {
      words.read(message, millis()); // First, so that no word is heard before it is known.
      passOn(protocol.audioOf(message));
      if (protocol.isLast(message)) {
        end(bytes > 0 ? null : SynthesisSession.NO_AUDIO.toException());
      }
    } catch (RuntimeException e) {
      end(e);
    }
    return true;
  }

  private void passOn(String base64) {
    byte[] audio;
    try {
      audio = Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException _) {
      throw failures.unreadable("audio that is not base64").toException();
    }
    if (audio.length == 0) {
      return;
    }
    bytes += audio.length;
    if (millis() > MAX_MILLIS) {
      throw failures
          .of(Failure.Kind.BAD_RESPONSE, "too_long", "sent over five minutes for one sentence")
          .toException();
    }
    progressAt = System.nanoTime();
    out.audio(format, audio);
  }

  private long millis() {
    return bytes * 500 / format.rate();
  }

  void fail(Failure cause) {
    end(cause.toException());
  }

  private void end(@Nullable RuntimeException cause) {
    if (over.compareAndSet(false, true)) {
      failure = cause;
      done.countDown();
    }
  }

  /// Returns after the last audio, or throws. Either way `out` is given nothing more.
  void await() throws InterruptedException {
    long timeout = protocol.endpoint().timeout().toNanos();
    try {
      for (long left = timeout; left > 0; left = progressAt + timeout - System.nanoTime()) {
        if (done.await(left, NANOSECONDS)) {
          if (failure != null) {
            throw failure;
          }
          return;
        }
      }
      throw failures.timeout(answered ? "sent no more audio" : "sent no audio").toException();
    } finally {
      synchronized (this) { // Waits for a message that is being passed on.
        over.set(true);
      }
    }
  }
}
