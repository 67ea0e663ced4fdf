package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.speech.Greeting;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.InputRoute;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.Transform;
import org.jspecify.annotations.Nullable;

/// One run of Realtime Dialogue. It hands each input chunk and event to the part that owns it.
public final class DialogueTransform implements Transform, DialogueConnection.Listener {
  private final TextTurnBuffer textTurn = new TextTurnBuffer();
  private final DialogueConfig config;
  private final EventLoop loop;
  private final Publisher publisher;
  private final DialogueConnection connection;
  private final DialogueResponses responses;
  private final InputMode mode;

  /// The response to the latest text turn.
  private @Nullable OutputRoute textResponse;

  public DialogueTransform(DialogueConfig config, EventLoop loop) {
    this.config = config;
    this.loop = loop;
    publisher = loop.publisher();
    connection = new DialogueConnection(config, loop, this);
    responses = new DialogueResponses(config, loop, connection);
    mode =
        switch (config.mode) {
          case PUSH_TO_TALK -> new PushToTalkMode(config, loop, connection, responses);
          case CONTINUOUS -> new ContinuousMode(config, loop, connection, responses);
          case TEXT -> new TextMode(responses);
        };
  }

  @Override
  public void start() {
    connection.open();
  }

  @Override
  public void preview(Chunk chunk) {
    if (InputRoute.isCancel(chunk) && mode.cancelsAtOnce()) {
      responses.cancel(chunk.streamId());
    }
  }

  @Override
  public boolean accept(Chunk chunk) {
    if (InputRoute.isCancel(chunk)) {
      // A text turn that was ahead of it in the input had no response when it was previewed.
      if (mode.cancelsAtOnce() ? isAnsweringText() : !mode.isCapturing()) {
        responses.cancel(chunk.streamId());
      }
      return true;
    }
    String greeting = Greeting.textOf(chunk);
    if (greeting != null) {
      return greet(greeting);
    }
    if (chunk.role() != Chunk.Role.USER || chunk.label().equals(Chunk.HISTORY_AUDIO)) {
      return true;
    }
    if (!textTurn.wants(chunk)) {
      return mode.accept(chunk);
    }
    return acceptText(chunk)
        && (chunk.part() != null || !mode.hasAudioOn(chunk) || mode.accept(chunk));
  }

  private boolean greet(String text) {
    boolean ready = connection.session().isReady();
    if (ready) {
      textResponse = responses.greet(text);
    }
    return ready;
  }

  private boolean acceptText(Chunk chunk) {
    String message = textTurn.completedBy(chunk);
    if (message.length() > TextTurnBuffer.MAX_CHARS) {
      refuse(chunk, "A text turn is over " + TextTurnBuffer.MAX_CHARS + " characters");
    } else if (!message.isEmpty()) {
      InputMode.TextAdmission admission = mode.admitText(chunk);
      if (admission == InputMode.TextAdmission.REFUSE) {
        refuse(chunk, "A text turn cannot be taken during a spoken one");
      } else if (admission == InputMode.TextAdmission.ACCEPT && connection.session().isReady()) {
        textResponse = responses.ask(message);
      } else {
        return false;
      }
    } else if (chunk.bos() && config.mode == DialogueConfig.Mode.TEXT) {
      responses.interrupt();
    }
    textTurn.take(chunk);
    return true;
  }

  private void refuse(Chunk chunk, String why) {
    publisher.refuseInput(chunk.streamId(), InputRoute.invalid(why).failure());
  }

  private boolean isAnsweringText() {
    return textResponse != null && responses.isWriting(textResponse);
  }

  @Override
  public void inputEnded() {
    mode.inputEnded();
  }

  @Override
  public void passEnded() {
    if (loop.hasInputEnded() && !isAnsweringText() && !mode.hasPendingTurn()) {
      responses.forgetSession();
      connection.finish();
    }
  }

  @Override
  public void opened() {
    mode.sessionOpened();
  }

  @Override
  public void received(DialogueEvent event) {
    switch (event) {
      case DialogueEvent.Recognition recognition -> mode.recognised(recognition);
      case DialogueEvent.QueryAccepted(String id) -> responses.queryAccepted(id);
      case DialogueEvent.Step step -> responses.step(step);
      case DialogueEvent.Audio audio -> responses.audio(audio.bytes());
      case DialogueEvent.CommonError(DoubaoException cause) -> {
        if (config.mode == DialogueConfig.Mode.PUSH_TO_TALK) {
          throw cause; // Nothing says how much of the turn the session still has.
        }
        responses.fail(cause.failure());
      }
    }
  }

  @Override
  public void lost(DoubaoException cause) {
    mode.sessionLost(cause.failure());
    publisher.failOpenRoutes(cause.failure());
    responses.forgetSession();
    if (loop.hasInputEnded()) {
      throw cause;
    }
  }
}
