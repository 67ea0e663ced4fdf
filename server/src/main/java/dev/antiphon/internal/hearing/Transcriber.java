package dev.antiphon.internal.hearing;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.StreamException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Divides the caller's audio into [Take]s and gets the text of each, in order. Call thread only.
///
/// A streaming recogniser follows the open take. A batch one transcribes all of it at each speech
/// stop, and that run becomes the final one if no speech follows. A run that fails is tried once
/// more from the tape.
public final class Transcriber {
  /// Audio after the last speech that still goes to the recogniser.
  private static final int TAIL_SAMPLES = 200 * Tape.SAMPLES_PER_MILLI;

  /// A file full of utterances must not become as many requests at once.
  private static final int MAX_RUNNING = 2;

  /// What the shortest take counts as while it waits, so that their number is bounded too.
  private static final long MIN_WEIGHT_MILLIS = 1_000;

  private static final long MIN_SECOND_WAIT_MILLIS = 5_000;

  /// Told the open take's text whenever it changes.
  @FunctionalInterface
  public interface Revisions {
    void revised(Take take, String text, boolean endpoint);
  }

  private final CallContext call;
  private final Tape tape;
  private final long timeoutMillis;
  private final Revisions revisions;
  private final Deque<Take> closed = new ArrayDeque<>();
  private Recognizer recognizer;
  private @Nullable Take open;
  private boolean audioFlowing;
  private long lastCut;

  public Transcriber(
      CallContext call, Tape tape, Recognizer recognizer, Duration timeout, Revisions revisions) {
    this.call = call;
    this.tape = tape;
    this.recognizer = recognizer;
    this.timeoutMillis = timeout.toMillis();
    this.revisions = revisions;
  }

  public void useRecognizer(Recognizer changed) {
    recognizer = changed;
  }

  public boolean streams() {
    return recognizer.streams();
  }

  /// The take that new audio goes to.
  public Take openTake() {
    if (open == null) {
      open = new Take(Ids.next("item"));
    }
    return open;
  }

  public boolean isOpen(Take take) {
    return take.equals(open);
  }

  /// How much audio the open take would hold if it were cut at `position`.
  public long openMillis(long position) {
    boolean none = open == null || open.from == Take.UNSET;
    return none ? 0 : (position - requireNonNull(open).from) / Tape.SAMPLES_PER_MILLI;
  }

  public boolean isAudioFlowing() {
    return audioFlowing;
  }

  public boolean isAwaitingText() {
    return !closed.isEmpty();
  }

  /// Speech, or push-to-talk audio, flows from this position.
  public void audioStarted(long from) {
    audioFlowing = true;
    Take take = openTake();
    if (take.from == Take.UNSET) {
      take.from = Math.max(from, lastCut);
    }
  }

  public void speechStopped(long sample, long knownAt) {
    audioFlowing = false;
    if (open != null && open.from != Take.UNSET) {
      open.to = Math.min(sample + TAIL_SAMPLES, knownAt);
    }
  }

  /// The audio was cut at this position by the client, so none flows past it.
  public void audioCut(long position) {
    if (open != null && audioFlowing) {
      open.to = position;
    }
    audioFlowing = false;
  }

  /// Ends the take's audio if it is open, and says who is to get its text.
  public void finish(Take take, Consumer<String> transcribed, Consumer<RuntimeException> failed) {
    take.outcome = new Take.Outcome(transcribed, failed);
    if (isOpen(take)) {
      take.closedMillis = call.millis().getAsLong();
      cutOpenTake(take);
      if (take.feed != null && take.recognisedTo == TapeFeed.OPEN) {
        take.feed.endAt(take.to);
        take.recognisedTo = take.to;
      }
    }
    if (!closed.contains(take)) {
      closed.add(take);
    }
  }

  /// For a take whose text is overdue: starts over and waits as long again, unless it has not had
  /// its time yet.
  public void finishAgain(
      Take take, Consumer<String> transcribed, Consumer<RuntimeException> failed) {
    finish(take, transcribed, failed);
    long now = call.millis().getAsLong();
    // A streaming service takes a file at the speed of speech, and takes wait for those before
    // them.
    long uploadMillis = recognizer.streams() ? take.durationMillis() : 0;
    boolean underWay =
        uploadMillis > 0 && now - take.runStartedMillis < uploadMillis + MIN_SECOND_WAIT_MILLIS;
    if (take.recognition != null && !underWay) {
      startOver(take);
      take.dueMillis =
          now + uploadMillis + Math.max(MIN_SECOND_WAIT_MILLIS, now - take.closedMillis);
    }
  }

  /// Gives the take's audio to a new run of the recogniser, unless it has had its second already.
  public boolean startOver(Take take) {
    if (take.retried) {
      return false;
    }
    take.retried = true;
    take.catchingUp = true;
    take.cancelRecognition();
    return true;
  }

  /// A take of a recording that is no part of the live input, or null if too much is waiting.
  public @Nullable Take takeOf(String itemId, byte[] pcm) {
    var take = new Take(itemId);
    take.clip = pcm;
    long waiting =
        closed.stream().mapToLong(each -> Math.max(MIN_WEIGHT_MILLIS, each.durationMillis())).sum();
    boolean fits =
        (waiting + take.durationMillis()) * Tape.SAMPLES_PER_MILLI <= 2L * Tape.MAX_SAMPLES
            && tape.holdClips(clipSamples() + pcm.length / 2);
    return fits ? take : null;
  }

  private long clipSamples() {
    return closed.stream().mapToLong(each -> each.clip == null ? 0 : each.clip.length / 2).sum();
  }

  /// Forgets the take and its audio.
  public void drop(Take take) {
    if (isOpen(take)) {
      cutOpenTake(take);
    }
    closed.remove(take);
    take.cancelRecognition();
    releaseTape();
  }

  private void cutOpenTake(Take take) {
    open = null;
    tape.follow(null);
    if (audioFlowing) {
      take.to = Math.max(take.from, tape.published());
    }
    lastCut = Math.max(lastCut, take.to);
    if (audioFlowing) {
      audioStarted(lastCut);
    }
  }

  private void releaseTape() {
    long needed = lastCut;
    for (Take take : closed) {
      needed = take.from == Take.UNSET ? needed : Math.min(needed, take.from);
    }
    tape.holdClips(clipSamples());
    tape.release(needed);
  }

  /// Starts what may run, delivers what has come, and returns the next deadline.
  public long advance(long nowMillis) {
    while (!closed.isEmpty() && resolve(closed.getFirst(), nowMillis)) {
      releaseTape();
    }
    long deadline = Pipeline.NO_DEADLINE;
    int running = 0;
    for (Take take : closed) {
      if (running++ < MAX_RUNNING && !take.isEmpty()) {
        recognise(take, take.to, nowMillis);
      }
    }
    if (!closed.isEmpty()) {
      deadline = closed.getFirst().dueMillis;
    }
    if (open != null && running < MAX_RUNNING) {
      revise(open, nowMillis);
    }
    return deadline;
  }

  /// Returns whether the take has its outcome.
  private boolean resolve(Take take, long nowMillis) {
    Take.Outcome outcome = requireNonNull(take.outcome);
    if (take.isEmpty()) {
      closed.remove(take);
      take.cancelRecognition();
      outcome.transcribed().accept("");
      return true;
    }
    Recognition recognition = recognise(take, take.to, nowMillis);
    Recognition.State state = recognition.state();
    if ((!state.done() && nowMillis < take.dueMillis) || retry(take, state)) {
      recognise(take, take.to, nowMillis);
      return false;
    }
    closed.remove(take);
    recognition.cancel();
    if (!state.done()) {
      outcome
          .failed()
          .accept(new StreamException("The recogniser gave no text", "timeout", true, null));
    } else if (state.failure() != null) {
      outcome.failed().accept(state.failure());
    } else {
      outcome.transcribed().accept(state.text());
    }
    return true;
  }

  /// A time-out is not tried again: the caller has waited long enough.
  private boolean retry(Take take, Recognition.State state) {
    return state.failure() instanceof StreamException cause
        && cause.failure().retryable()
        && !cause.failure().code().contains("timeout")
        && startOver(take);
  }

  private void revise(Take take, long nowMillis) {
    boolean live = recognizer.streams();
    if (take.from == Take.UNSET || (!live && take.isEmpty())) {
      return;
    }
    long to = live ? TapeFeed.OPEN : take.to;
    Recognition.State state = recognise(take, to, nowMillis).state();
    if (live && state.done()) {
      // It stopped before the audio did. Once, it starts over now; after that, at the cut.
      take.feed = null;
      if (startOver(take)) {
        recognise(take, to, nowMillis);
      }
      return;
    }
    if (retry(take, state)) {
      recognise(take, to, nowMillis);
    }
    if (state.failure() != null || (!live && !state.done())) {
      return;
    }
    // Old words heard again would count as new text, and put the turn manager's deadlines off.
    take.catchingUp &= state.text().length() < take.reportedText.length();
    if (take.catchingUp) {
      return;
    }
    boolean endpoint = state.endpoint() && (live || !audioFlowing);
    boolean changed = !state.text().equals(take.reportedText);
    if (changed || (endpoint && !take.reportedEndpoint)) {
      take.reportedText = state.text();
      take.reportedEndpoint = endpoint;
      revisions.revised(take, state.text(), endpoint);
    }
  }

  /// The run that covers the take up to `to`, which replaces one that covers anything else.
  private Recognition recognise(Take take, long to, long nowMillis) {
    if (take.recognition == null || take.recognisedTo != to) {
      long due = take.recognition == null ? take.dueMillis : Pipeline.NO_DEADLINE;
      take.cancelRecognition();
      take.dueMillis = due;
      long copied = recognizer.streams() ? 0 : take.durationMillis() * Tape.SAMPLES_PER_MILLI;
      take.recognition = new Recognition(recognizer, audioOf(take, to), call, tape, copied);
      take.recognisedTo = to;
      take.runStartedMillis = nowMillis;
      take.reportedEndpoint = false;
    }
    if (take.outcome != null && take.dueMillis == Pipeline.NO_DEADLINE) {
      take.dueMillis = nowMillis + timeoutMillis + take.durationMillis();
    }
    return take.recognition;
  }

  private ChunkStream audioOf(Take take, long to) {
    Chunk route = Chunk.route(take.itemId(), Chunk.Role.USER, "", "");
    if (take.clip != null) {
      return ChunkStream.of(route.audio(TapeFeed.FORMAT, take.clip).beginning().ending());
    }
    var feed = new TapeFeed(tape, route, take.from, to);
    take.feed = feed;
    if (to == TapeFeed.OPEN) {
      tape.follow(feed::published);
    }
    return feed;
  }
}
