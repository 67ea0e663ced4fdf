package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.internal.transform.AudioUploader;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.Timer;
import org.jspecify.annotations.Nullable;

/// The mode in which the caller's BOS and EOS make the turns.
///
/// A [PushToTalkInput] follows the caller and a [PushToTalkTurn] follows the service. Open input
/// with no turn means that the turn was lost, and the rest of its chunks are dropped.
///
/// A session is replaced when it holds speech that must not be answered, owes an ASREnded (which
/// has no id, and would be taken for the next turn's), or has had a turn with no speech.
final class PushToTalkMode implements InputMode, AudioUploader.Listener {
  private final PushToTalkInput input = new PushToTalkInput();
  private final DialogueConfig config;
  private final Publisher publisher;
  private final DialogueConnection connection;
  private final DialogueResponses responses;
  private final AudioUploader uploader;
  private final Timer recognition;
  private @Nullable PushToTalkTurn turn;

  PushToTalkMode(
      DialogueConfig config,
      EventLoop loop,
      DialogueConnection connection,
      DialogueResponses responses) {
    this.config = config;
    this.publisher = loop.publisher();
    this.connection = connection;
    this.responses = responses;
    uploader = AudioUploader.opus(loop, this);
    uploader.resume();
    recognition = loop.timer(this::recognitionStalled);
  }

  @Override
  public boolean accept(Chunk chunk) {
    if (turn == null && input.isOpen() && chunk.bos() && !input.owns(chunk)) {
      input.abandon(); // A caller that was told of the loss need not end the lost turn.
    }
    boolean starts = input.startsTurn(chunk);
    boolean continuesTurn = turn != null && input.isOpen() && chunk.failure() == null;
    if (starts
        ? !endLastTurn()
        : continuesTurn && !(uploader.isIdle() && connection.session().isReady())) {
      return false;
    }
    if (!input.take(chunk)) {
      return true;
    }
    if (starts) {
      turn = new PushToTalkTurn(publisher, input.id());
      responses.expect(turn.gate.response());
      uploader.begin();
    }
    if (turn != null) {
      capture(turn, chunk);
    }
    return true;
  }

  /// Ends what is left of the last turn, and says whether a session is ready for the next.
  private boolean endLastTurn() {
    if (!uploader.isIdle()) {
      return false;
    }
    responses.interrupt();
    if (turn != null) {
      turn.publish();
      replaceSession();
    }
    return connection.session().isReady();
  }

  private void capture(PushToTalkTurn open, Chunk chunk) {
    if (chunk.failure() != null) {
      withdraw(open);
      return;
    }
    if (chunk.part() instanceof Chunk.Audio audio) {
      open.record(audio);
      uploader.write(audio);
    }
    if (chunk.eos() && turn != null) {
      open.endRecording();
      uploader.end(() -> submit(open));
    }
  }

  private void submit(PushToTalkTurn ended) {
    connection.session().endAsr();
    ended.submitted();
    responses.startStallTimer();
    recognition.after(config.stall);
    publishIfComplete(ended);
  }

  private void withdraw(PushToTalkTurn open) {
    open.withdraw();
    if (open.hasAudio()) {
      replaceSession();
    } else {
      forgetTurn();
      responses.forgetResponse();
    }
  }

  @Override
  public void recognised(DialogueEvent.Recognition event) {
    if (turn == null) {
      return;
    }
    switch (event) {
      case DialogueEvent.SpeechBegan(String id) -> responses.addQuestionId(id);
      case DialogueEvent.Hypothesis(String text) -> turn.setHypothesis(text);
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
    if (open.hasWords()) {
      forgetTurn();
    } else {
      open.gate.response().end();
      replaceSession();
    }
  }

  @Override
  public boolean hasAudioOn(Chunk routeEnd) {
    return input.isOpen() && input.owns(routeEnd);
  }

  @Override
  public boolean isCapturing() {
    return input.isOpen();
  }

  @Override
  public TextAdmission admitText(Chunk last) {
    if (input.isOpen()) {
      if (turn == null || turn.hasAudio() || !input.owns(last)) {
        return TextAdmission.REFUSE;
      }
      withdraw(turn); // Its route BOS turns out to have opened a text turn.
      input.abandon();
    }
    return endLastTurn() ? TextAdmission.ACCEPT : TextAdmission.WAIT;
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
    if (turn != null && input.isOpen()) {
      turn.withdraw();
      forgetTurn();
      responses.forgetResponse();
    }
  }

  @Override
  public boolean hasPendingTurn() {
    return turn != null || responses.isActive();
  }

  private void replaceSession() {
    forgetTurn();
    responses.forgetSession();
    connection.replace();
  }

  private void forgetTurn() {
    turn = null;
    uploader.discard();
    recognition.cancel();
  }

  private void recognitionStalled() {
    String what = "did not end its recognition within " + config.stall.toMillis() + " ms";
    connection.session().timeOut(what);
  }
}
