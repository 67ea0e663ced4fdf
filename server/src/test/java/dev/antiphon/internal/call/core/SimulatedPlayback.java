package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.antiphon.media.internal.pacing.PlayoutClock;
import dev.antiphon.providers.internal.session.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The writer, its pacing clock and the listener. Audio goes out in frames of 20 ms, in bursts that
/// keep the listener up to the lead ahead.
final class SimulatedPlayback {
  private static final long MILLI = 1_000_000;
  private static final long FRAME_NANOS = 20 * MILLI;
  private static final long BURST_NANOS = 60 * MILLI;

  private sealed interface Piece {}

  private record Audio(CharSequence sentence, Reading reading, long nanos) implements Piece {}

  private record SentenceEnd() implements Piece {}

  private record End(@Nullable Failure failure) implements Piece {}

  /// How a synthesiser speaks one sentence.
  static final class Reading {
    /// How long each word takes, or 0 if the call is not told.
    long wordMillis;

    /// Whether the audio stops short, and whether the call has been led to think so.
    boolean cut;

    boolean takenForCut;
  }

  /// One attempt's audio, as its stage makes it.
  final class Source {
    private final long attempt;
    private final Deque<Piece> pieces = new ArrayDeque<>();
    private @Nullable String itemId;
    private boolean closed;

    private Source(long attempt) {
      this.attempt = attempt;
    }

    /// More of a sentence, whose text may still grow.
    void addAudio(CharSequence sentence, long millis) {
      addAudio(sentence, new Reading(), millis);
    }

    void addAudio(CharSequence sentence, Reading reading, long millis) {
      add(new Audio(sentence, reading, Math.max(1, millis) * MILLI));
    }

    void endSentence() {
      add(new SentenceEnd());
    }

    void end(@Nullable Failure failure) {
      add(new End(failure));
      closed = true;
    }

    /// Drops what has not been sent.
    void abort() {
      pieces.clear();
      closed = false;
      end(SimulatedStages.INTERRUPTED);
    }

    private void add(Piece piece) {
      if (!closed) {
        pieces.add(piece);
        if (equals(current)) {
          wakeAfter(0);
        }
      }
    }
  }

  /// A sentence of which the listener has been sent some.
  final class Sentence {
    final String itemId;
    final CharSequence text;
    final Reading reading;

    /// When its caption and first frame were sent.
    final long beganMillis = call.clock.millis();

    private final long startNanos;
    private long endNanos = Long.MAX_VALUE;
    private long cutNanos = Long.MAX_VALUE;
    private long lastSentNanos;

    private Sentence(String itemId, CharSequence text, Reading reading) {
      this.reading = reading;
      this.itemId = itemId;
      this.text = text;
      startNanos = listener.sent();
    }

    private long reachedNanos() {
      return Math.min(Math.min(playedNanos(), cutNanos), lastSentNanos);
    }

    long playedMillis() {
      return Math.max(0, reachedNanos() - startNanos) / MILLI;
    }

    /// Whether the listener has heard all of it, but for at most `toleranceMillis`.
    boolean wasHeard(long toleranceMillis) {
      return !reading.cut && reachedNanos() + toleranceMillis * MILLI >= endNanos;
    }

    /// All of it if it was heard, or else the words that are known to have been.
    String heardText(long toleranceMillis) {
      if (wasHeard(toleranceMillis)) {
        return text.toString();
      }
      long words =
          reading.wordMillis == 0 ? 0 : (playedMillis() + toleranceMillis) / reading.wordMillis;
      return Stream.of(text.toString().strip().split(" +"))
          .filter(word -> !word.contains("🎉"))
          .limit(words)
          .collect(joining(" "));
    }
  }

  private final CallSimulator call;
  private final PlayoutClock listener = new PlayoutClock();
  private final List<Sentence> sentences = new ArrayList<>();
  private @Nullable Source current;
  private @Nullable Sentence sending;
  private long pieceSentNanos;
  private long wakeMillis = VirtualClock.NEVER;
  private boolean paused;

  SimulatedPlayback(CallSimulator call) {
    this.call = call;
  }

  Source newSource(long attempt) {
    return new Source(attempt);
  }

  long playedNanos() {
    return listener.played(nowNanos());
  }

  long sentNanos() {
    return listener.sent();
  }

  List<Sentence> sentences() {
    return sentences;
  }

  /// The sentences of a message that the listener has heard to their end.
  String heardText(String itemId) {
    return sentences.stream()
        .filter(sentence -> sentence.itemId.equals(itemId) && sentence.wasHeard(0))
        .map(sentence -> sentence.text)
        .collect(joining())
        .strip();
  }

  /// What an honest client would report of a message.
  long playedMillis(String itemId) {
    return sentences.stream()
        .filter(sentence -> sentence.itemId.equals(itemId))
        .mapToLong(Sentence::playedMillis)
        .sum();
  }

  void play(Source source, Effect.Play play) {
    call.require(current == null, "other audio is still being sent", play);
    call.require(source.itemId == null, "the audio has been played before", play);
    source.itemId = play.part().itemId();
    current = source;
    wakeAfter(0);
  }

  void pause(boolean hold) {
    paused = hold;
    listener.freeze(hold && call.clientPausesAtOnce, nowNanos());
    wakeAfter(0);
  }

  void stop() {
    listener.clear(nowNanos());
    sentences.forEach(sentence -> sentence.cutNanos = Math.min(sentence.cutNanos, listener.sent()));
    paused = false;
    endSource();
  }

  private void endSource() {
    current = null;
    sending = null;
    pieceSentNanos = 0;
  }

  private long nowNanos() {
    return call.clock.millis() * MILLI;
  }

  private void wakeAfter(long millis) {
    long due = call.clock.millis() + millis;
    if (due < wakeMillis) {
      wakeMillis = due;
      call.clock.at(due, this::sendWhatIsDue);
    }
  }

  private void sendWhatIsDue() {
    if (call.clock.millis() < wakeMillis) {
      return;
    }
    wakeMillis = VirtualClock.NEVER;
    for (Source source = current; source != null && !source.pieces.isEmpty(); source = current) {
      switch (source.pieces.getFirst()) {
        case Audio audio -> {
          if (!send(source, audio)) {
            return;
          }
        }
        case SentenceEnd _ -> {
          requireNonNull(sending).endNanos = listener.sent();
          sending = null;
          call.post(new Input.SentenceSent(source.attempt, listener.sent()));
        }
        case End(Failure failure) -> {
          endSource();
          call.post(new Input.SendingEnded(source.attempt, listener.sent(), failure));
        }
      }
      source.pieces.removeFirst();
    }
  }

  /// Returns whether all of the piece has been sent.
  private boolean send(Source source, Audio audio) {
    long maxLead = call.leadMillis * MILLI;
    long refillLead = maxLead - Math.min(BURST_NANOS, maxLead / 3);
    while (pieceSentNanos < audio.nanos()) {
      long frame = Math.min(FRAME_NANOS, audio.nanos() - pieceSentNanos);
      long lead = listener.lead(nowNanos());
      if (paused) {
        return false;
      }
      if (lead > refillLead && lead + frame > maxLead) {
        wakeAfter(Math.ceilDiv(lead - refillLead, MILLI));
        return false;
      }
      if (sending == null) {
        sending = new Sentence(requireNonNull(source.itemId), audio.sentence(), audio.reading());
        sentences.add(sending);
        call.post(new Input.SentenceBegan(source.attempt, listener.sent()));
      }
      listener.send(frame, nowNanos());
      sending.lastSentNanos = listener.sent();
      pieceSentNanos += frame;
    }
    pieceSentNanos = 0;
    return true;
  }
}
