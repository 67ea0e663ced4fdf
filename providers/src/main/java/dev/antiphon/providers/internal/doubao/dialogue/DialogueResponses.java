package dev.antiphon.providers.internal.doubao.dialogue;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueEvent.Step;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.RetiredIds;
import dev.antiphon.providers.internal.transform.Timer;
import org.jspecify.annotations.Nullable;

/// Decides which response, if any, each of the service's events belongs to.
///
/// At most one is current. When its route is ended early, by a barge-in, a cancel or a limit, the
/// session is told once and the response's ids are retired, because its events may go on arriving.
final class DialogueResponses {
  private final DialogueConfig config;
  private final Publisher publisher;
  private final DialogueConnection connection;
  private final Timer stall;

  private RetiredIds retired = new RetiredIds();
  private @Nullable DialogueResponse current;

  /// Whether the latest sentence, and so the audio, is the current response's.
  private boolean speaking;

  /// Set from an interruption until the next question, so that events with no ids start no
  /// response.
  private boolean dropping;

  private boolean stallTimerRuns;
  private int unconfirmedQueries;

  DialogueResponses(DialogueConfig config, EventLoop loop, DialogueConnection connection) {
    this.config = config;
    this.publisher = loop.publisher();
    this.connection = connection;
    stall = loop.timer(this::stalled);
  }

  /// Whether a response is pending or under way.
  boolean isActive() {
    return current != null;
  }

  /// Whether that response goes to this route.
  boolean isWriting(OutputRoute route) {
    return current != null && current.route.equals(route);
  }

  /// The next response goes to this route. Any earlier one has been interrupted.
  void expect(OutputRoute route) {
    current = new DialogueResponse(route, config.output);
    speaking = false;
    dropping = false;
    stallTimerRuns = false;
  }

  /// The question is complete, so from now on the service has to make progress.
  void startStallTimer() {
    stallTimerRuns = true;
    progressed();
  }

  /// The service's id for the latest question.
  void addQuestionId(String questionId) {
    (current != null ? current.ids : retired).add(questionId);
  }

  /// Sends a text turn, and returns the route of its response.
  OutputRoute ask(String text) {
    interrupt();
    OutputRoute route = publisher.response();
    expect(route);
    startStallTimer();
    unconfirmedQueries++;
    connection.session().ask(text);
    return route;
  }

  /// Has the text spoken word for word, and returns its route.
  OutputRoute greet(String text) {
    interrupt();
    OutputRoute route = publisher.response();
    expect(route);
    requireNonNull(current).setText(text);
    startStallTimer();
    connection.session().sayHello(text);
    return route;
  }

  void interrupt() {
    publisher.interrupt();
    dropIfCut();
  }

  /// Interrupts the response with this id, or any if it is empty.
  void cancel(String responseId) {
    publisher.interrupt(responseId);
    dropIfCut();
  }

  void fail(Chunk.Failure cause) {
    if (current != null) {
      current.route.fail(cause);
      dropIfCut();
    }
  }

  /// The session has ended, so no more of its events can come.
  void forgetSession() {
    forgetResponse();
    retired = new RetiredIds();
    dropping = false;
    unconfirmedQueries = 0;
  }

  void queryAccepted(String questionId) {
    unconfirmedQueries = Math.max(0, unconfirmedQueries - 1);
    if (unconfirmedQueries == 0) {
      addQuestionId(questionId);
    } else {
      retired.add(questionId);
    }
  }

  void step(Step step) {
    DialogueResponse response = ownerOf(step);
    if (step.kind() == Step.Kind.SENTENCE_BEGAN) {
      speaking = response != null;
    }
    if (response == null) {
      return;
    }
    response.take(step);
    progressed();
    if (response.isComplete()) {
      retired.add(step.replyId());
      dropping = response.route.isHeld(); // A second response would overtake this one.
      forgetResponse();
    }
    dropIfCut();
  }

  void audio(byte[] bytes) {
    if (current == null || !speaking) {
      return;
    }
    current.audio(bytes);
    progressed();
    dropIfCut();
  }

  private @Nullable DialogueResponse ownerOf(Step step) {
    if (retired.contains(step.questionId()) || retired.contains(step.replyId())) {
      return null;
    }
    boolean begins = step.kind() == Step.Kind.TEXT || step.kind() == Step.Kind.SENTENCE_BEGAN;
    if (current == null) {
      if (dropping) {
        retired.add(step.replyId());
      } else if (begins) { // The service may answer one question twice, as around a web search.
        expect(publisher.response());
        startStallTimer();
      }
      return current;
    }
    boolean anonymous = step.questionId().isEmpty() && step.replyId().isEmpty();
    return anonymous && !begins && !current.hasBegun() ? null : current;
  }

  private void dropIfCut() {
    if (current != null && !current.route.isOpen()) {
      retired.addAll(current.ids);
      dropping = true;
      forgetResponse();
      connection.session().interrupt();
    }
  }

  /// No response is coming after all, or no more of it.
  void forgetResponse() {
    current = null;
    stallTimerRuns = false;
    stall.cancel();
  }

  private void progressed() {
    if (stallTimerRuns && current != null) {
      stall.after(config.stall);
    }
  }

  private void stalled() {
    String what = "made no progress with a reply for " + config.stall.toMillis() + " ms";
    connection.session().timeOut(what);
  }
}
