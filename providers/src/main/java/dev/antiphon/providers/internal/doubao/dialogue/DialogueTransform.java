package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.speech.Greeting;
import dev.antiphon.providers.internal.transform.Transform;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.InputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.OutputRoute;
import org.jspecify.annotations.Nullable;

/// One run of Realtime Dialogue. It hands each input chunk and event to the part that owns it.
public final class DialogueTransform implements Transform, DialogueConnection.Listener {
  private final TextTurnBuffer typed = new TextTurnBuffer();
  private final DialogueConfig config;
  private final Publisher publisher;
  private final DialogueConnection connection;
  private final DialogueResponses replies;
  private final InputMode turns;

  /// The response to the latest text turn.
  private @Nullable OutputRoute answer;

  private boolean draining;

  public DialogueTransform(DialogueConfig config, EventLoop loop) {
    this.config = config;
    publisher = loop.publisher();
    connection = new DialogueConnection(config, loop, this);
    replies = new DialogueResponses(config, loop, connection);
    turns =
        switch (config.mode()) {
          case PUSH_TO_TALK -> new PushToTalkMode(config, loop, connection, replies);
          case CONTINUOUS -> new ContinuousMode(config, loop, connection, replies);
          case TEXT -> new TextMode(replies);
        };
  }

  @Override
  public void start() {
    connection.open();
  }

  @Override
  public void preview(Chunk chunk) {
    if (InputRoute.isCancel(chunk) && turns.cancelsAtOnce()) {
      replies.cancel(chunk.streamId());
    }
  }

  @Override
  public boolean accept(Chunk chunk) {
    if (InputRoute.isCancel(chunk)) {
      // A text turn that was ahead of it in the input had no response when it was previewed.
      if (turns.cancelsAtOnce() ? isAnswering() : !turns.isCapturing()) {
        replies.cancel(chunk.streamId());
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
    if (!typed.wants(chunk)) {
      return turns.accept(chunk);
    }
    return type(chunk) && (chunk.part() != null || !turns.hasAudioOn(chunk) || turns.accept(chunk));
  }

  private boolean greet(String text) {
    boolean ready = connection.isReady();
    if (ready) {
      answer = replies.greet(text);
    }
    return ready;
  }

  private boolean type(Chunk chunk) {
    String message = typed.completedBy(chunk);
    if (message.length() > TextTurnBuffer.MAX_CHARS) {
      refuse(chunk, "A text turn is over " + TextTurnBuffer.MAX_CHARS + " characters");
    } else if (!message.isEmpty()) {
      InputMode.Clearance clearance = turns.clearForText(chunk);
      if (clearance == InputMode.Clearance.REFUSE) {
        refuse(chunk, "A text turn cannot be taken during a spoken one");
      } else if (clearance == InputMode.Clearance.GO && connection.isReady()) {
        answer = replies.ask(message);
      } else {
        return false;
      }
    } else if (chunk.bos() && config.mode() == DialogueConfig.Mode.TEXT) {
      replies.interrupt();
    }
    typed.take(chunk);
    return true;
  }

  private void refuse(Chunk chunk, String why) {
    publisher.refuseInput(chunk.streamId(), InputRoute.invalid(why).failure());
  }

  private boolean isAnswering() {
    return answer != null && replies.isWriting(answer);
  }

  @Override
  public void inputEnded() {
    draining = true;
    turns.inputEnded();
  }

  @Override
  public void passEnded() {
    if (draining && !isAnswering() && !turns.isOwedMore()) {
      replies.forgetSession();
      connection.finish();
    }
  }

  @Override
  public void opened() {
    turns.sessionOpened();
  }

  @Override
  public void received(DialogueEvent event) {
    switch (event) {
      case DialogueEvent.Hearing hearing -> turns.heard(hearing);
      case DialogueEvent.QueryAccepted(String id) -> replies.queryAccepted(id);
      case DialogueEvent.Step step -> replies.step(step);
      case DialogueEvent.Audio audio -> replies.audio(audio.bytes());
      case DialogueEvent.Trouble(DoubaoException cause) -> {
        if (config.mode() == DialogueConfig.Mode.PUSH_TO_TALK) {
          throw cause; // Nothing says how much of the turn the session still has.
        }
        replies.fail(cause.failure());
      }
    }
  }

  @Override
  public void lost(DoubaoException cause) {
    turns.sessionLost(cause.failure());
    publisher.failOpenRoutes(cause.failure());
    replies.forgetSession();
    if (draining) {
      throw cause;
    }
  }

  @Override
  public void close() {
    turns.close();
  }
}
