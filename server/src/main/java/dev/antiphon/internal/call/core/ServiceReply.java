package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.history.SpokenReply;
import dev.antiphon.providers.internal.session.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One reply of a speech-to-speech service. It gathers until it is given a response to feed.
///
/// A service does not say which words go with which audio. So the whole reply counts as one
/// sentence, and history keeps it only if all of it was heard.
final class ServiceReply implements Response.Author {
  private final Step step;
  private final long attempt;
  private final StringBuilder newText = new StringBuilder();
  private @Nullable Response response;

  private @Nullable Failure failure;

  /// The call that it ends with, until the client has been told of it.
  private List<Message.ToolCall> unseenCalls = List.of();

  private boolean hasAudio;
  private boolean ended;

  ServiceReply(Step step, long attempt) {
    this.step = step;
    this.attempt = attempt;
    if (attempt != Attempts.NONE) {
      step.attempts().adopt(attempt, Stage.SERVICE, this::accept);
    }
  }

  /// A reply that is over before it began: nothing was said, or the turn failed.
  static ServiceReply empty(Step step, @Nullable Failure failure) {
    var reply = new ServiceReply(step, Attempts.NONE);
    reply.ended = true;
    reply.failure = failure;
    return reply;
  }

  /// The service waits for a result, even of a call that the client will never be told of.
  static void answerUnseen(Step step, Message.ToolCall call) {
    String output = ToolRuns.error("The user interrupted, so the tool did not run.");
    step.run(new Effect.AnswerTool(call.id(), output));
  }

  boolean isInterrupted() {
    return failure != null && failure.kind() == Failure.Kind.INTERRUPTED;
  }

  void feed(Response fed) {
    response = fed;
    fed.feedFrom(this);
    if (attempt != Attempts.NONE && !fed.isSpoken()) {
      step.run(new Effect.DropAudio(attempt));
    }
  }

  private void accept(Input.OfAttempt news) {
    if (response != null) {
      response.noteProgress();
    }
    switch (news) {
      case Input.TextGenerated more -> newText.append(more.text());
      case Input.AudioGenerated _ -> hasAudio = true;
      case Input.Generated whole -> {
        ended = true;
        unseenCalls = whole.toolCalls();
      }
      case Input.Failed failed -> {
        ended = true;
        failure = failed.failure();
        if (isInterrupted()) {
          step.attempts().end(attempt, failure);
        }
      }
      default -> requireNonNull(response).speak(Stage.SERVICE).accept(news);
    }
  }

  @Override
  public void advance() {
    Response fed = requireNonNull(response);
    if (fed.isGenerated()) {
      return;
    }
    if (hasAudio && fed.isSpoken()) {
      fed.speak(Stage.SERVICE).takeAudioFrom(attempt);
    }
    if (!newText.isEmpty() && fed.write(newText.toString()) && fed.isSpoken()) {
      fed.speak(Stage.SERVICE);
    }
    newText.setLength(0);
    if (failure != null) {
      fed.failGeneration(Stage.SERVICE, failure);
    } else if (ended) {
      complete(fed);
    }
  }

  private void complete(Response fed) {
    SpokenReply spoken = fed.spokenReply();
    if (spoken != null) {
      if (hasAudio) {
        spoken.addSentence(fed.text().toString());
      }
      spoken.completeText(hasAudio ? "" : fed.text().toString());
    }
    fed.endGeneration(new Response.Result(Outcome.COMPLETED, null, unseenCalls));
    unseenCalls = List.of();
  }

  @Override
  public void stop(@Nullable Failure stall) {
    if (ended || stall != null) {
      step.attempts().end(attempt, stall != null ? stall : failure);
    } else {
      step.attempts().cancel(attempt);
    }
    unseenCalls.forEach(call -> answerUnseen(step, call));
    unseenCalls = List.of();
  }
}
