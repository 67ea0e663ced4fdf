package dev.antiphon.internal.relay;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.ItemCommands;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.relay.SpeechService.Ability;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// One call's relay: routes commands to the service, and the service's news to the client.
final class Relay implements Pipeline, Link.Listener {
  private static final System.Logger LOG = System.getLogger(Relay.class.getName());

  private final CallContext call;
  private final SpeechService service;
  private final ItemCommands items;
  private final Uplink uplink;
  private final CallerTurns turns;
  private final Replies replies;
  private final ClientTools tools = new ClientTools();
  private TurnSnapshot.State shown = TurnSnapshot.State.IDLE;

  /// The call thread's word to the reader that a new session would cut nothing off.
  private volatile boolean idle = true;

  /// How many turns the reader has ended, the call thread has heard of, and need no more reply.
  private int turnsEnded;

  private int turnsKnown;
  private volatile int turnsSettled;

  Relay(CallContext call, CallOptions options, SpeechService service, Duration stallTimeout) {
    this.call = call;
    this.service = service;
    var tokens = new TokenCount();
    call.recorder().countAtEnd(tokens::takeInput, tokens::takeOutput);
    items = new ItemCommands(call);
    uplink = new Uplink(call, service, options, this, tools, tokens);
    replies = new Replies(call, service, options, tokens, stallTimeout);
    turns = new CallerTurns(call, service, replies, uplink::audioMillis);
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    if (uplink.isBetweenTurns() && turnsSettled != turnsEnded) {
      uplink.hold(audio, offset, length);
    } else {
      beforeAudio();
      uplink.hear(audio, offset, length);
    }
  }

  private void beforeAudio() throws InterruptedException {
    if (uplink.startsTurn(idle)) {
      // Posted before the turn's first audio is written, so it cannot drop that turn's own reply.
      call.mailbox().post(replies::dropAll);
    }
    uplink.sendHeld();
  }

  @Override
  public Runnable prepare(Command command, @Nullable String requestId) throws InterruptedException {
    return switch (command) {
      case Command.Configure(CallOptions options) -> {
        uplink.configure(options);
        yield () -> replies.useOptions(options);
      }
      case Command.CommitInput _ -> commit(requestId);
      case Command.EndTurn _ -> endTurn(requestId);
      case Command.ClearInput _ -> {
        uplink.clear();
        yield () -> call.emit(new CallEvent.InputCleared());
      }
      case Command.AddItem add -> addItem(add, requestId);
      case Command.RetrieveItem(String itemId) -> () -> items.retrieve(itemId, requestId);
      case Command.DeleteItem(String itemId) ->
          cutItem(
              itemId,
              () -> {
                replies.cancelItem(itemId);
                items.delete(itemId, requestId);
              });
      case Command.Truncate truncate ->
          cutItem(
              truncate.itemId(), () -> items.truncate(truncate, requestId, replies::cancelItem));
      case Command.ReportPlayback report -> () -> items.report(report);
      case Command.Respond respond -> respond(respond, requestId);
      case Command.Greet(String text) -> {
        uplink.greet(text);
        yield () -> {};
      }
      case Command.Cancel(String responseId) ->
          cancel(replies.isCancellable(responseId), () -> replies.cancel(responseId, requestId));
      case Command.StopReply _ -> cancel(replies.hasCurrent(), replies::stopReply);
    };
  }

  private Runnable cancel(boolean active, Runnable dropReplies) throws InterruptedException {
    // Posted first: the service's answer to the cancel would pass for a barge-in.
    call.mailbox().post(dropReplies);
    if (active) {
      uplink.cancelReply();
    }
    return () -> {};
  }

  /// Cutting the item that is being spoken cancels its reply, at the service too.
  private Runnable cutItem(String itemId, Runnable cut) throws InterruptedException {
    return replies.isSpeaking(itemId) ? cancel(true, cut) : cut;
  }

  private Runnable commit(@Nullable String requestId) throws InterruptedException {
    if (!uplink.isPushToTalk()) {
      return () -> replies.expectAnswer(0); // The service says where the turn ends.
    }
    if (!uplink.hasTurn()) {
      String message = "The input buffer holds less than the 100 ms that a commit needs.";
      return () -> call.refuse(Problem.Kind.NOTHING_TO_COMMIT, message, requestId);
    }
    beforeAudio();
    Uplink.Turn turn = uplink.endTurn();
    int number = ++turnsEnded;
    return () -> {
      turnsKnown = number;
      turns.pushed(turn);
    };
  }

  /// A service that divides the turns answers unasked, and any answers silence with nothing.
  private Runnable endTurn(@Nullable String requestId) throws InterruptedException {
    if (!uplink.isPushToTalk() || !uplink.hasTurn()) {
      return () -> {};
    }
    Runnable commit = commit(requestId);
    return () -> {
      commit.run();
      replies.requestAnswer(requestId);
    };
  }

  private Runnable addItem(Command.AddItem add, @Nullable String requestId) {
    if (add.speech() != null) {
      String message = service.name() + " takes audio only through the input buffer.";
      return () -> call.refuse(Problem.Kind.UNSUPPORTED, message, requestId);
    }
    if (add.item() instanceof Item.Message(_, Item.Role role, _, String text, _) && text != null) {
      uplink.note(role, text);
    }
    return () -> {
      if (items.add(add, requestId) && add.item() instanceof Item.FunctionOutput output) {
        tools.answer(output);
      }
    };
  }

  private Runnable respond(Command.Respond request, @Nullable String requestId)
      throws InterruptedException {
    if (request.outOfBand() || request.context() != null) {
      String message = service.name() + " answers only its own conversation.";
      return () -> call.refuse(Problem.Kind.UNSUPPORTED, message, requestId);
    }
    if (uplink.startsTextTurn()) {
      int number = ++turnsEnded;
      call.mailbox()
          .post(
              () -> {
                turnsKnown = number;
                replies.dropAll();
                replies.expectAnswer(0);
              });
      uplink.sendText();
    }
    return () -> replies.request(request, requestId);
  }

  @Override
  public void heard(String routeId, String text, boolean ended, Chunk.@Nullable Failure failure) {
    turns.heard(routeId, text, ended, failure);
  }

  @Override
  public void replyBegan(ServiceReply reply) {
    replies.add(reply);
  }

  @Override
  public void replyInterrupted(ServiceReply reply) {
    // The service says why only afterwards, and the client must be told of the speech first.
    if (replies.isCurrent(reply) && !replies.isPushToTalk() && service.can(Ability.CONVERSE)) {
      turns.speechStarted();
    }
  }

  @Override
  public void nothingToSay() {
    replies.failAwaited(null);
  }

  @Override
  public void lost(Chunk.Failure cause, @Nullable String routeId) {
    turns.lost(cause, routeId);
  }

  @Override
  public void unavailable(Chunk.Failure cause) {
    report(cause.toException(), " The call goes on, and the service is tried again.");
  }

  @Override
  public void failed(StreamException cause) {
    report(cause, "");
    call.end().accept(CallClient.Ending.FAILED);
  }

  private void report(StreamException cause, String outlook) {
    Problem problem = call.report(Problem.Kind.SERVICE_FAILED, service.name(), cause);
    String advice = service.advice().apply(cause.failure());
    if (!advice.isEmpty()) {
      LOG.log(System.Logger.Level.WARNING, call.id() + ": " + advice);
    }
    String message = (problem.message() + " " + advice).strip() + outlook;
    call.emit(new CallEvent.Failed(new Problem(problem.kind(), message)));
  }

  @Override
  public long advance(long nowMillis) {
    long deadline = replies.advance(nowMillis);
    boolean speaking = replies.isBusy();
    idle = !speaking && !turns.isUnderWay() && !replies.isAnswerOwed();
    if (!speaking && !replies.isAnswerOwed()) {
      turnsSettled = turnsKnown;
    }
    var floor = speaking ? TurnSnapshot.Floor.ASSISTANT : TurnSnapshot.Floor.USER;
    var snapshot = new TurnSnapshot(floor, turns.isSpeaking() ? 1 : 0, 0, speaking ? 1 : 0, false);
    if (snapshot.state() != shown) {
      shown = snapshot.state();
      call.emit(new CallEvent.FloorChanged(snapshot));
    }
    return deadline;
  }

  /// The service keeps its own history, under the call's id, and answers only new input.
  @Override
  public void answerResumed() {
    String message = service.name() + " cannot answer a turn from before the resume. Repeat it.";
    call.emit(new CallEvent.Failed(new Problem(Problem.Kind.UNSUPPORTED, message)));
  }

  @Override
  public long inputMillis() {
    return uplink.audioMillis();
  }

  // The link starts with the first input, and ends with the call's scope.

  @Override
  public void start() {}

  @Override
  public void closeInput() {}

  @Override
  public void close() {}
}
