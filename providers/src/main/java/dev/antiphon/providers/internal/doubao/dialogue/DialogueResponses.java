package dev.antiphon.providers.internal.doubao.dialogue;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueEvent.Step;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.RetiredIds;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Timer;
import org.jspecify.annotations.Nullable;

/// Decides which reply, if any, each of the service's events belongs to.
///
/// At most one is current. When its route is cut, by a barge-in, a cancel or a limit, the session
/// is told once and the reply's ids are retired, because its events may go on arriving.
final class DialogueResponses {
  private final DialogueConfig config;
  private final Publisher publisher;
  private final DialogueConnection connection;
  private final Timer stall;

  private RetiredIds retired = new RetiredIds();
  private @Nullable DialogueResponse current;

  /// Whether the latest sentence, and so the audio, is the current reply's.
  private boolean speaking;

  /// Set from a cut until the next question, so that events with no ids start no reply.
  private boolean dropping;

  private boolean watched;
  private int unconfirmedQueries;

  DialogueResponses(DialogueConfig config, EventLoop loop, DialogueConnection connection) {
    this.config = config;
    this.publisher = loop.publisher();
    this.connection = connection;
    stall = loop.timer(this::stalled);
  }

  /// Whether a reply is pending or under way.
  boolean isBusy() {
    return current != null;
  }

  /// Whether that reply goes to this route.
  boolean isWriting(OutputRoute route) {
    return current != null && current.route.equals(route);
  }

  /// The next reply goes to this route. Any earlier one has been interrupted.
  void expect(OutputRoute route) {
    current = new DialogueResponse(route, config.options().output());
    speaking = false;
    dropping = false;
    watched = false;
  }

  /// The question is complete, so from now on the service has to make progress.
  void watch() {
    watched = true;
    progressed();
  }

  /// The service's id for the latest question.
  void identify(String questionId) {
    (current != null ? current.ids : retired).add(questionId);
  }

  /// Sends a text turn, and returns the route of its reply.
  OutputRoute ask(String text) {
    interrupt();
    OutputRoute route = publisher.response();
    expect(route);
    watch();
    unconfirmedQueries++;
    connection.session().ask(text);
    return route;
  }

  /// Has the text spoken word for word, and returns its route.
  OutputRoute greet(String text) {
    interrupt();
    OutputRoute route = publisher.response();
    expect(route);
    requireNonNull(current).recite(text);
    watch();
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

  /// The session has gone, and its events with it.
  void forgetSession() {
    forgetReply();
    retired = new RetiredIds();
    dropping = false;
    unconfirmedQueries = 0;
  }

  void queryAccepted(String questionId) {
    unconfirmedQueries = Math.max(0, unconfirmedQueries - 1);
    if (unconfirmedQueries == 0) {
      identify(questionId);
    } else {
      retired.add(questionId);
    }
  }

  void step(Step step) {
    DialogueResponse reply = ownerOf(step);
    if (step.kind() == Step.Kind.SENTENCE_BEGAN) {
      speaking = reply != null;
    }
    if (reply == null) {
      return;
    }
    reply.take(step);
    progressed();
    if (reply.isComplete()) {
      retired.add(step.replyId());
      dropping = reply.route.isHeld(); // A second answer would overtake this one.
      forgetReply();
    }
    dropIfCut();
  }

  void audio(byte[] bytes) {
    if (current == null || !speaking) {
      return;
    }
    try {
      current.speak(bytes);
    } catch (BadAudioException e) {
      throw connection.session().errors().of(Kind.PROTOCOL, "sent bad audio: " + e.getMessage());
    }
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
        watch();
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
      forgetReply();
      connection.session().interrupt();
    }
  }

  /// No reply is coming after all, or no more of it.
  void forgetReply() {
    current = null;
    watched = false;
    stall.cancel();
  }

  private void progressed() {
    if (watched && current != null) {
      stall.after(config.stall());
    }
  }

  private void stalled() {
    String what = "made no progress with a reply for " + config.stall().toMillis() + " ms";
    connection.failed(connection.session().errors().of(Kind.TIMEOUT, what));
  }
}
