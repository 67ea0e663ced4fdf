package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.ContinuousInput;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.OutputRoute;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// The mode in which the service hears where each utterance begins and ends.
final class ContinuousMode implements InputMode {
  private static final Duration END_WINDOW_MARGIN = Duration.ofMillis(300);

  private final Publisher publisher;
  private final DialogueConnection connection;
  private final DialogueResponses replies;
  private final ContinuousInput microphone;

  /// Open from the first sign of speech until the service ends the utterance.
  private @Nullable OutputRoute transcript;

  private String questionId = "";
  private boolean heardWords;

  ContinuousMode(DialogueConfig config, EventLoop loop, DialogueConnection connection, DialogueResponses replies) {
    this.publisher = loop.publisher();
    this.connection = connection;
    this.replies = replies;
    microphone = new ContinuousInput(loop, packet -> connection.session().audio(packet), () -> {});
    microphone.uplink().keepPauses(config.endWindow().plus(END_WINDOW_MARGIN));
  }

  @Override
  public boolean accept(Chunk chunk) {
    return !microphone.wants(chunk) || (connection.isReady() && microphone.accept(chunk));
  }

  @Override
  public boolean hasAudioOn(Chunk routeEnd) {
    return microphone.wants(routeEnd);
  }

  @Override
  public boolean cancelsAtOnce() {
    return true;
  }

  @Override
  public void heard(DialogueEvent.Hearing event) {
    switch (event) {
      case DialogueEvent.SpeechBegan(String id) -> {
        if (id.isEmpty() || !id.equals(questionId)) {
          utterance();
          questionId = id;
        }
      }
      case DialogueEvent.Hypothesis(String text) -> {
        // A straggler of the last utterance must not interrupt its own reply.
        if (transcript != null || !replies.isBusy()) {
          utterance().revise(text);
          heardWords = true;
        }
      }
      case DialogueEvent.SpeechEnded _ -> endUtterance();
    }
  }

  private OutputRoute utterance() {
    if (transcript == null) {
      replies.interrupt();
      heardWords = false;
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
    if (heardWords && !replies.isBusy()) {
      replies.expect(publisher.response());
      replies.identify(questionId);
      replies.watch();
    }
  }

  @Override
  public void sessionOpened() {
    microphone.uplink().resume();
  }

  @Override
  public void sessionLost(Chunk.Failure cause) {
    microphone.uplink().pause();
    transcript = null;
    questionId = "";
  }

  @Override
  public void inputEnded() {
    if (connection.isReady()) {
      microphone.endRoute();
    }
  }

  @Override
  public boolean isOwedMore() {
    return !microphone.uplink().isIdle();
  }

  @Override
  public void close() {
    microphone.uplink().discard();
  }
}
