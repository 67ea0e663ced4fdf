package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import org.jspecify.annotations.Nullable;

/// One output route, with at most one text and one audio channel. Every BOS and EOS is made here.
///
/// A channel opens with its first data and ends once. Whatever is written to an ended channel or
/// route is dropped, so callers need not check. A response also ends with a route EOS, and fails
/// once it has ten minutes of audio.
public final class OutputRoute {
  private static final long MAX_RESPONSE_TICKS = 600 * AudioTime.TICKS_PER_SECOND;
  private static final Chunk.Failure TOO_LONG =
      new Chunk.Failure("The response has more than 10 minutes of audio", "output_limit", false);
  private static final Chunk.Text NO_TEXT = new Chunk.Text("", false);
  private static final byte[] NO_BYTES = {};

  private enum State {
    OPEN,
    ENDED,
    /// Failed, interrupted or dropped: its boundaries are final.
    CUT
  }

  private final Publisher publisher;
  private final Chunk template;
  private final Channel text = new Channel();
  private final Channel audio = new Channel();

  private @Nullable CommitGate gate;
  private State state = State.OPEN;
  private String hypothesis = "";
  private long audioTicks;
  private long published;

  OutputRoute(Publisher publisher, Chunk template) {
    this.publisher = publisher;
    this.template = template;
  }

  public String id() {
    return template.streamId();
  }

  /// Whether it still takes data.
  public boolean isOpen() {
    return state == State.OPEN;
  }

  /// Whether a gate holds what is written to it.
  public boolean isHeld() {
    return gate != null && gate.isHolding();
  }

  /// Announces the text channel before it has data.
  public void openText() {
    text.open(NO_TEXT);
  }

  /// Adds to the text.
  public void text(String more) {
    if (!more.isEmpty()) {
      openText();
      text.write(new Chunk.Text(more, false));
    }
  }

  /// Replaces the text. A repeat emits nothing.
  public void revise(String whole) {
    if (!whole.equals(hypothesis)) {
      hypothesis = whole;
      openText();
      text.write(new Chunk.Text(whole, true));
    }
  }

  /// Ends the text channel, if it was opened.
  public void endText() {
    text.end(null);
  }

  /// Announces the audio channel before it has data.
  public void openAudio(AudioFormat format) {
    if (audio.empty == null) {
      audio.open(new Chunk.Audio(format, NO_BYTES));
    }
  }

  /// Adds audio, and gives the array away.
  public void audio(AudioFormat format, byte[] bytes) {
    if (bytes.length == 0 || !isOpen()) {
      return;
    }
    var part = new Chunk.Audio(format, bytes);
    audioTicks += isResponse() ? AudioTime.ticks(part) : 0;
    if (audioTicks > MAX_RESPONSE_TICKS) {
      fail(TOO_LONG);
      return;
    }
    openAudio(format);
    audio.write(part);
  }

  /// Ends the audio channel, if it was opened.
  public void endAudio() {
    audio.end(null);
  }

  /// Ends the open channels, and then a response's route.
  public void end() {
    close(null);
  }

  /// The same, with error EOSs. If a gate holds the route, its whole turn is dropped unseen.
  public void fail(Chunk.Failure cause) {
    if (gate != null && gate.isHolding()) {
      gate.discard();
    } else {
      close(cause);
    }
  }

  private void close(Chunk.@Nullable Failure cause) {
    if (!isOpen()) {
      return;
    }
    text.end(cause);
    audio.end(cause);
    if (isResponse()) {
      boolean begun = text.empty != null || audio.empty != null;
      emit(eos(begun ? template : template.beginning(), cause));
    }
    if (state == State.OPEN) {
      moveTo(cause == null ? State.ENDED : State.CUT);
    }
  }

  /// The consumer can take chunks at any moment, so only the withdrawal tells what it has seen.
  void interrupt() {
    if (state == State.CUT) {
      publisher.withdraw(chunk -> owns(chunk) && !chunk.bos() && !chunk.eos());
      return;
    }
    if (gate != null) {
      gate.discard();
    }
    int unread = publisher.withdraw(this::owns);
    if (state == State.ENDED && unread == 0) {
      return;
    }
    moveTo(State.CUT);
    if (unread == published) {
      publisher.append(template.beginning());
    }
    publisher.append(template.failing(Chunk.Failure.INTERRUPTED));
  }

  /// Call it before anything is written.
  void holdBehind(CommitGate holder) {
    gate = holder;
  }

  /// Its gate has dropped everything that it wrote.
  void drop() {
    moveTo(State.CUT);
  }

  /// The one chunk of a response whose gate has dropped it.
  void report(Chunk.Failure cause) {
    publisher.append(template.beginning().failing(cause));
  }

  void publish(Chunk chunk) {
    published++;
    publisher.append(chunk);
  }

  boolean isResponse() {
    return template.role() == Chunk.Role.MODEL;
  }

  private boolean owns(Chunk chunk) {
    return chunk.streamId().equals(id());
  }

  private void moveTo(State next) {
    state = next;
    publisher.ended(this);
  }

  private void emit(Chunk chunk) {
    if (!isOpen()) {
      return;
    }
    if (gate != null && gate.isHolding()) {
      gate.hold(this, chunk);
    } else {
      publish(chunk);
    }
  }

  private static Chunk eos(Chunk chunk, Chunk.@Nullable Failure cause) {
    return cause == null ? chunk.ending() : chunk.failing(cause);
  }

  private final class Channel {
    /// What its boundaries carry; null until it opens.
    private Chunk.@Nullable Part empty;

    private boolean ended;

    void open(Chunk.Part emptyPart) {
      if (empty == null) {
        empty = emptyPart;
        emit(template.carrying(emptyPart).beginning());
      }
    }

    void write(Chunk.Part part) {
      if (!ended) {
        emit(template.carrying(part));
      }
    }

    void end(Chunk.@Nullable Failure cause) {
      if (empty != null && !ended) {
        ended = true;
        emit(eos(template.carrying(empty), cause));
      }
    }
  }
}
