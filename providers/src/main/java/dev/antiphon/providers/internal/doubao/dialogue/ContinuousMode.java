package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.ContinuousInput;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// The mode in which the service hears where each utterance begins and ends.
final class ContinuousMode implements InputMode {
  private static final Duration END_WINDOW_MARGIN = Duration.ofMillis(300);

  private final Publisher publisher;
  private final DialogueConnection connection;
  private final DialogueResponses responses;
  private final ContinuousInput input;

  /// Open from the first sign of speech until the service ends the utterance.
  private @Nullable OutputRoute transcript;

  private String questionId = "";
  private boolean hasWords;

  ContinuousMode(
      DialogueConfig config,
      EventLoop loop,
      DialogueConnection connection,
      DialogueResponses responses) {
    this.publisher = loop.publisher();
    this.connection = connection;
    this.responses = responses;
    input = new ContinuousInput(loop, packet -> connection.session().audio(packet), () -> {});
    input.uploader().keepPauses(config.endWindow().plus(END_WINDOW_MARGIN));
  }

  @Override
  public boolean accept(Chunk chunk) {
    return !input.wants(chunk) || (connection.session().isReady() && input.accept(chunk));
  }

  @Override
  public boolean hasAudioOn(Chunk routeEnd) {
    return input.wants(routeEnd);
  }

  @Override
  public boolean cancelsAtOnce() {
    return true;
  }

  @Override
  public void recognised(DialogueEvent.Recognition event) {
    switch (event) {
      case DialogueEvent.SpeechBegan(String id) -> {
        if (id.isEmpty() || !id.equals(questionId)) {
          utterance();
          questionId = id;
        }
      }
      case DialogueEvent.Hypothesis(String text) -> {
        // A late hypothesis of the last utterance must not interrupt its own response.
        if (transcript != null || !responses.isActive()) {
          utterance().revise(text);
          hasWords = true;
        }
      }
      case DialogueEvent.SpeechEnded _ -> endUtterance();
    }
  }

  private OutputRoute utterance() {
    if (transcript == null) {
      responses.interrupt();
      hasWords = false;
      questionId = "";
      transcript = publisher.transcript(publisher.nextNumberedSegment("rt"));
      transcript.openText();
    }
    return transcript;
  }

  private void endUtterance() {
    if (transcript == null) {
      return;
    }
    transcript.end();
    transcript = null;
    if (hasWords && !responses.isActive()) {
      responses.expect(publisher.response());
      responses.addQuestionId(questionId);
      responses.startStallTimer();
    }
  }

  @Override
  public void sessionOpened() {
    input.uploader().resume();
  }

  @Override
  public void sessionLost(Chunk.Failure cause) {
    input.uploader().pause();
    transcript = null;
    questionId = "";
  }

  @Override
  public void inputEnded() {
    if (connection.session().isReady()) {
      input.endRoute();
    }
  }

  @Override
  public boolean hasPendingTurn() {
    return !input.uploader().isIdle();
  }
}
