package dev.antiphon.providers.internal.doubao.duplex;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.RetiredIds;
import dev.antiphon.providers.internal.transform.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Decides which response, if any, each of the service's events belongs to, and when it is over.
///
/// At most one is current. The service's ids cannot tell that two events belong together, only that
/// one belongs to a response that was interrupted. So after that everything is dropped until the
/// next question is complete, and from then on whatever bears an id that was seen before it.
final class DuplexResponses {
  /// How long a response that seems complete waits for more.
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final DuplexConfig config;
  private final Publisher publisher;
  private final Supplier<DuplexSession> session;
  private final ToolRunner tools;
  private final Timer stall;

  private RetiredIds retired = new RetiredIds();
  private @Nullable DuplexResponse current;
  private boolean dropping;

  DuplexResponses(DuplexConfig config, EventLoop loop, Supplier<DuplexSession> session) {
    this.config = config;
    this.publisher = loop.publisher();
    this.session = session;
    tools = new ToolRunner(config.tools, loop);
    stall = loop.timer(this::stalled);
  }

  /// The user has begun to speak, and the service stops by itself. A running tool goes on, so that
  /// the model learns what it did.
  void bargeIn() {
    publisher.interrupt();
    tools.detach();
    dropIfCut();
  }

  /// The same, for a new input route, which the service knows nothing of.
  void bargeInByRoute() {
    tools.detach();
    cancel("");
  }

  /// The user has finished.
  void questionEnded(String itemId, boolean hasWords) {
    dropping = false;
    if (current == null && hasWords) {
      begin().ids.add(itemId);
    }
  }

  /// Has the text spoken word for word.
  void greet(String text) {
    begin().setText(text);
    session.get().speak(text);
  }

  /// Interrupts the response with this id, or any if it is empty.
  void cancel(String responseId) {
    publisher.interrupt(responseId);
    cancelIfCut();
  }

  /// The session has ended, so no more of its events can come.
  void forgetSession() {
    tools.cancelAll();
    forgetResponse();
    retired = new RetiredIds();
    dropping = false;
  }

  void take(DuplexEvent.Step step) {
    DuplexResponse response = ownerOf(step);
    if (response == null) {
      return;
    }
    response.ids.add(step.questionId());
    response.ids.add(step.responseId());
    if (step.content() instanceof DuplexEvent.Calls(List<DuplexEvent.Call> calls)) {
      call(response, calls);
    } else {
      response.take(step.content());
    }
    endOrWait();
  }

  private @Nullable DuplexResponse ownerOf(DuplexEvent.Step step) {
    if (dropping || retired.contains(step.questionId()) || retired.contains(step.responseId())) {
      retired.add(step.responseId());
      return null;
    }
    boolean begins =
        step.content() instanceof DuplexEvent.TextDelta
            || step.content() instanceof DuplexEvent.AudioStarted
            || step.content() instanceof DuplexEvent.Calls;
    return current == null && begins ? begin() : current;
  }

  private DuplexResponse begin() {
    current = new DuplexResponse(publisher.response(), config.output);
    stall.after(config.stall);
    return current;
  }

  /// The calls before a refused one still run, and their results go before the response fails.
  private void call(DuplexResponse response, List<DuplexEvent.Call> calls) {
    var admitted = new ArrayList<DuplexEvent.Call>();
    for (DuplexEvent.Call call : calls) {
      Chunk.Failure refusal = response.admit(call);
      if (refusal != null) {
        run(response, admitted, refusal);
        return;
      }
      admitted.add(call);
    }
    run(response, admitted, null);
  }

  private void run(
      DuplexResponse response, List<DuplexEvent.Call> calls, Chunk.@Nullable Failure thenFail) {
    response.callsBegan();
    tools.run(
        calls,
        results -> {
          if (!results.isEmpty()) {
            session.get().results(results);
          }
          response.callsEnded();
          if (thenFail != null) {
            response.route.fail(thenFail);
          }
          endOrWait();
        });
  }

  /// Ends the current response if it is over, or else gives it its next deadline.
  private void endOrWait() {
    cancelIfCut();
    if (current == null) {
      return;
    }
    if (current.isComplete()) {
      if (current.lacksAudio()) {
        String what = "spoke none of a reply, as it does with a speaker that it does not have";
        current.route.fail(session.get().errors.of(Kind.SPEAKER, what).failure());
      }
      current.route.end();
      forgetResponse();
    } else if (current.isCalling()) {
      stall.cancel();
    } else {
      stall.after(current.seemsComplete() ? GRACE : config.stall);
    }
  }

  /// The model may choose not to answer, so only silence in mid-stream is a failure.
  private void stalled() {
    DuplexResponse response = requireNonNull(current);
    if (response.isMidStream() && !response.seemsComplete()) {
      String what = "made no progress with a response for " + config.stall.toMillis() + " ms";
      response.route.fail(session.get().errors.of(Kind.TIMEOUT, what).failure());
      cancelIfCut();
    } else {
      response.route.end();
      forgetResponse();
    }
  }

  private void cancelIfCut() {
    if (dropIfCut()) {
      tools.cancel();
      session.get().cancelResponse();
    }
  }

  private boolean dropIfCut() {
    if (current == null || current.route.isOpen()) {
      return false;
    }
    retired.addAll(current.ids);
    dropping = true;
    forgetResponse();
    return true;
  }

  private void forgetResponse() {
    current = null;
    stall.cancel();
  }
}
