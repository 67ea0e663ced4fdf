package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.Timer;
import dev.antiphon.providers.internal.transform.AudioUploader;
import org.jspecify.annotations.Nullable;

/// The mode in which the caller's BOS and EOS make the turns.
///
/// The [PushToTalkInput] follows the input and a [PushToTalkTurn] follows the service. If the button is down
/// with no turn, the turn was lost, and the rest of its chunks go nowhere.
///
/// A session is replaced when it holds speech that must not be answered, owes an ASREnded (which
/// has no id, and would be taken for the next turn's), or has had a turn with no speech.
final class PushToTalkMode implements InputMode, AudioUploader.Listener {
  private final PushToTalkInput button = new PushToTalkInput();
  private final DialogueConfig config;
  private final Publisher publisher;
  private final DialogueConnection connection;
  private final DialogueResponses replies;
  private final AudioUploader uplink;
  private final Timer recognition;
  private @Nullable PushToTalkTurn turn;

  PushToTalkMode(DialogueConfig config, EventLoop loop, DialogueConnection connection, DialogueResponses replies) {
    this.config = config;
    this.publisher = loop.publisher();
    this.connection = connection;
    this.replies = replies;
    uplink = AudioUploader.opus(loop, this);
    uplink.resume();
    recognition = loop.timer(this::recognitionStalled);
  }

  @Override
  public boolean accept(Chunk chunk) {
    if (turn == null && button.isDown() && chunk.bos() && !button.owns(chunk)) {
      button.release(); // A caller that was told of the loss need not end the lost turn.
    }
    boolean press = button.isPress(chunk);
    boolean carriesOn = turn != null && button.isDown() && chunk.failure() == null;
    if (press ? !makeWay() : carriesOn && !(uplink.isIdle() && connection.isReady())) {
      return false;
    }
    if (!button.take(chunk)) {
      return true;
    }
    if (press) {
      turn = new PushToTalkTurn(publisher, button.id());
      replies.expect(turn.gate.response());
      uplink.begin();
    }
    if (turn != null) {
      capture(turn, chunk);
    }
    return true;
  }

  /// Ends what is left of the last turn, and says whether a session is ready for the next.
  private boolean makeWay() {
    if (!uplink.isIdle()) {
      return false;
    }
    replies.interrupt();
    if (turn != null) {
      turn.publish();
      replaceSession();
    }
    return connection.isReady();
  }

  private void capture(PushToTalkTurn open, Chunk chunk) {
    if (chunk.failure() != null) {
      withdraw(open);
      return;
    }
    if (chunk.part() instanceof Chunk.Audio audio) {
      open.record(audio);
      uplink.write(audio);
    }
    if (chunk.eos() && turn != null) {
      open.endRecording();
      uplink.end(() -> submit(open));
    }
  }

  private void submit(PushToTalkTurn ended) {
    connection.session().endAsr();
    ended.submitted();
    replies.watch();
    recognition.after(config.stall());
    publishIfComplete(ended);
  }

  private void withdraw(PushToTalkTurn open) {
    open.withdraw();
    if (open.hasAudio()) {
      replaceSession();
    } else {
      forgetTurn();
      replies.forgetReply();
    }
  }

  @Override
  public void heard(DialogueEvent.Hearing event) {
    if (turn == null) {
      return;
    }
    switch (event) {
      case DialogueEvent.SpeechBegan(String id) -> replies.identify(id);
      case DialogueEvent.Hypothesis(String text) -> turn.hear(text);
      case DialogueEvent.SpeechEnded _ -> {
        turn.recognised();
        publishIfComplete(turn);
      }
    }
  }

  private void publishIfComplete(PushToTalkTurn open) {
    if (!open.isComplete()) {
      return;
    }
    open.publish();
    if (open.heardWords()) {
      forgetTurn();
    } else {
      open.gate.response().end();
      replaceSession();
    }
  }

  @Override
  public boolean hasAudioOn(Chunk routeEnd) {
    return button.isDown() && button.owns(routeEnd);
  }

  @Override
  public boolean isCapturing() {
    return button.isDown();
  }

  @Override
  public Clearance clearForText(Chunk last) {
    if (button.isDown()) {
      if (turn == null || turn.hasAudio() || !button.owns(last)) {
        return Clearance.REFUSE;
      }
      withdraw(turn); // Its route BOS turns out to have opened a text turn.
      button.release();
    }
    return makeWay() ? Clearance.GO : Clearance.WAIT;
  }

  @Override
  public void send(byte[] packet) {
    connection.session().audio(packet);
  }

  @Override
  public void badAudio(BadAudioException cause) {
    if (turn != null) {
      turn.fail(cause.failure());
      replaceSession();
    }
  }

  @Override
  public void sessionLost(Chunk.Failure cause) {
    if (turn != null) {
      turn.fail(cause);
    }
    forgetTurn();
  }

  @Override
  public void inputEnded() {
    if (turn != null && button.isDown()) {
      turn.withdraw();
      forgetTurn();
      replies.forgetReply();
    }
  }

  @Override
  public boolean isOwedMore() {
    return turn != null || replies.isBusy();
  }

  @Override
  public void close() {
    uplink.discard();
  }

  private void replaceSession() {
    forgetTurn();
    replies.forgetSession();
    connection.replace();
  }

  private void forgetTurn() {
    turn = null;
    uplink.discard();
    recognition.cancel();
  }

  private void recognitionStalled() {
    String what = "did not end its recognition within " + config.stall().toMillis() + " ms";
    connection.failed(connection.session().errors().of(Kind.TIMEOUT, what));
  }
}
