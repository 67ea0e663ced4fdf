package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.history.SpokenReply;
import dev.antiphon.providers.internal.session.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One response, from its creation until it has been heard. An [Author] writes to it, and it turns
/// that into [Speech] and, through its [ResponseOutput], into events and history.
final class Response {
  /// A response goes through these in order, and may be aborted in any but the last.
  enum State {
    /// It may be generated and synthesised, but nothing is announced, stored or played, and no tool
    /// runs.
    PREPARED,
    /// The client is following it.
    ACTIVE,
    /// Its last event has been sent, and the client is playing what is left of its audio.
    PLAYING,
    ENDED
  }

  /// How generation ended, and the calls that the client is to run.
  record Result(Outcome outcome, @Nullable Problem problem, List<Message.ToolCall> clientCalls) {
    static Result of(Outcome outcome) {
      return new Result(outcome, null, List.of());
    }

    static Result failed(Problem problem) {
      return new Result(Outcome.FAILED, problem, List.of());
    }
  }

  /// What feeds a response: an agent, or a speech-to-speech service.
  interface Author {
    /// Writes what has come. It is called in every step until [#stop].
    void advance();

    Speech newSpeech(CallEvent.Part part, Playhead playhead);

    /// Nothing more is wanted. `failure` is null unless the author is given up for stalling.
    void stop(@Nullable Failure failure);
  }

  /// @param stage whose failure it is if no text comes
  /// @param millis how long the response may go without progress
  record StallLimit(Stage stage, long millis) {}

  private final long number;
  private final ResponseOutput output;
  private final StallLimit stallLimit;
  private final Step step;
  private final Playhead playhead;
  private final FailureReports reports;
  private final StringBuilder text = new StringBuilder();
  private State state = State.PREPARED;
  private @Nullable Author author;
  private @Nullable Speech speech;
  private @Nullable Result result;
  private long lastProgressMillis;
  private long lastSentNanos;

  /// @param number what the turn manager knows it by
  Response(
      long number,
      ResponseOutput output,
      StallLimit stallLimit,
      Step step,
      Playhead playhead,
      FailureReports reports) {
    this.number = number;
    this.output = output;
    this.stallLimit = stallLimit;
    this.step = step;
    this.playhead = playhead;
    this.reports = reports;
  }

  long number() {
    return number;
  }

  String id() {
    return output.id();
  }

  String messageId() {
    return output.messageId();
  }

  Command.Respond request() {
    return output.request();
  }

  State state() {
    return state;
  }

  CharSequence text() {
    return text;
  }

  @Nullable Author author() {
    return author;
  }

  /// Null until it has begun to speak.
  @Nullable SpokenReply spoken() {
    return speech == null ? null : speech.reply();
  }

  boolean isGenerated() {
    return result != null;
  }

  boolean hasCalledTool() {
    return result != null && !result.clientCalls().isEmpty();
  }

  /// Whether it answers the conversation as that will stand, since its prompt is yet to be made.
  boolean willSeeNewInput() {
    return author == null && !request().outOfBand() && request().context() == null;
  }

  /// What its first audio waits for, or null once that has been sent.
  LatencyTimer.@Nullable Part waitingFor() {
    if (speech == null || !speech.hasStarted()) {
      return LatencyTimer.Part.AGENT;
    }
    return speech.reply().sentencesBegun() == 0 ? LatencyTimer.Part.SYNTHESIS : null;
  }

  void feedFrom(Author source) {
    author = source;
  }

  void noteProgress() {
    lastProgressMillis = step.millis();
  }

  void write(String more) {
    noteProgress();
    if (more.isEmpty() || (text.isEmpty() && speech == null && more.isBlank())) {
      return;
    }
    text.append(more);
    if (request().options().spoken()) {
      speak().add(more);
    }
  }

  /// Makes its message a spoken one, even before there is text.
  Speech speak() {
    if (speech == null) {
      speech = requireNonNull(author).newSpeech(output.messagePart(), playhead);
    }
    return speech;
  }

  /// No text will come for a while, so an unfinished sentence is spoken as it is.
  void pauseText() {
    noteProgress();
    if (speech != null) {
      speech.flush();
    }
  }

  void addTokens(int inputTokens, int outputTokens) {
    output.addTokens(inputTokens, outputTokens);
  }

  /// No more text will come. The response goes on until its audio has been sent.
  void endGeneration(Result ending) {
    noteProgress();
    result = ending;
    if (speech != null) {
      speech.endText(ending.outcome() != Outcome.FAILED);
    }
  }

  /// Has it fail once what was generated so far has been said.
  void failGeneration(Stage stage, Failure failure) {
    endGeneration(Result.failed(reports.report(stage, failure)));
  }

  /// Announces it, with whatever was prepared.
  void activate() {
    state = State.ACTIVE;
    noteProgress();
    output.announce();
    publish();
  }

  /// For a response that is prepared or active.
  void advance() {
    if (author != null && result == null) {
      author.advance();
    }
    if (speech != null) {
      speech.advance();
    }
    if (state == State.ACTIVE) {
      checkStall();
      publish();
      finishIfSent();
    }
  }

  /// Gives the client and the history what they have not had yet.
  private void publish() {
    if (speech != null) {
      output.openMessage(speech.reply());
      speech.play();
    } else if (!text.isEmpty()) {
      output.openMessage(null);
    }
    if (speech == null || !speech.isCaptioned()) {
      output.sendText(text);
    }
    if (result != null) {
      output.endGeneration(text, result.outcome() == Outcome.COMPLETED, result.clientCalls());
    }
  }

  /// The backstop for a stage that has no deadline of its own.
  private void checkStall() {
    long sentNanos = step.now().sentNanos();
    if (speech != null && (playhead.isBusy() || sentNanos > lastSentNanos)) {
      noteProgress();
    }
    lastSentNanos = sentNanos;
    if (!step.isDue(lastProgressMillis + stallLimit.millis())) {
      return;
    }
    Failure stall = Failure.timeout("No progress in " + stallLimit.millis() + " ms");
    if (speech != null && speech.awaitsAudio()) {
      speech.giveUp(stall);
    } else if (result == null) {
      if (author != null) {
        author.stop(stall);
      }
      failGeneration(stallLimit.stage(), stall);
      step.wakeAt(step.millis() + stallLimit.millis());
    }
  }

  private void finishIfSent() {
    Failure unspoken = speech == null ? null : speech.failure();
    if (speech != null && unspoken != null) {
      finish(Outcome.FAILED, reports.report(speech.stage(), unspoken), speech.conclude());
    } else if (result != null && (speech == null || speech.isAllSent())) {
      finish(result.outcome(), result.problem(), speech == null ? null : speech.conclude());
    }
  }

  /// Ends it now; playback has been stopped at this position. One that was only prepared is still
  /// announced, since a client may be waiting for it, but with nothing in it.
  void abort(Outcome outcome, long positionNanos) {
    if (speech != null) {
      speech.stop(positionNanos);
    }
    if (state == State.PREPARED) {
      output.announce();
      finish(outcome, null, null);
    } else if (state == State.ACTIVE) {
      finish(outcome, null, speech == null ? null : speech.conclude());
    }
    state = State.ENDED;
  }

  private void finish(Outcome outcome, @Nullable Problem problem, Item.@Nullable Message spoken) {
    state = State.PLAYING;
    if (author != null) {
      author.stop(null);
    }
    output.finish(text, outcome, problem, spoken);
  }

  /// For one that is playing: whether the client has now heard it to its end.
  boolean endIfHeard() {
    if (speech == null || speech.isPlayedOut()) {
      state = State.ENDED;
    }
    return state == State.ENDED;
  }

  /// The call has ended first.
  void abandon() {
    state = State.ENDED;
    output.abandon(text);
  }
}
