package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.speech.Greeting;
import dev.antiphon.providers.internal.transform.Adapter;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.InputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.Route;
import org.jspecify.annotations.Nullable;

/// One run of Realtime Dialogue. It hands each input chunk and event to the part that owns it.
public final class DialogueTransform implements Adapter, Connection.Listener {
  private final TypedMessage typed = new TypedMessage();
  private final DialogueConfig config;
  private final Publisher publisher;
  private final Connection connection;
  private final Replies replies;
  private final Turns turns;

  /// The response to the latest text turn.
  private @Nullable Route answer;

  private boolean draining;

  public DialogueTransform(DialogueConfig config, EventLoop loop) {
    this.config = config;
    publisher = loop.publisher();
    connection = new Connection(config, loop, this);
    replies = new Replies(config, loop, connection);
    turns =
        switch (config.mode()) {
          case PUSH_TO_TALK -> new PushToTalk(config, loop, connection, replies);
          case CONTINUOUS -> new Continuous(config, loop, connection, replies);
          case TEXT -> new TextOnly(replies);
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
    if (message.length() > TypedMessage.MAX_CHARS) {
      refuse(chunk, "A text turn is over " + TypedMessage.MAX_CHARS + " characters");
    } else if (!message.isEmpty()) {
      Turns.Clearance clearance = turns.clearForText(chunk);
      if (clearance == Turns.Clearance.REFUSE) {
        refuse(chunk, "A text turn cannot be taken during a spoken one");
      } else if (clearance == Turns.Clearance.GO && connection.isReady()) {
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
