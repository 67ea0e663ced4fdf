package dev.antiphon.internal.call.stages.service;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.audio.out.Utterance;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.LinePhrases;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.call.core.AgentChoices;
import dev.antiphon.internal.call.core.CallSetup;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.core.Now;
import dev.antiphon.internal.call.core.ServiceInput;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.internal.call.runtime.Pipeline;
import dev.antiphon.providers.internal.session.SpeechStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// One call's relay: sends the client's input to the service, and carries out the core's effects.
///
/// **Threads.** Only the reader writes to the service, so that audio and commands stay in order.
/// What the core wants sent waits here until the reader next has audio or a command.
final class RelayPipeline implements Pipeline {
  private final Inbox inbox;
  private final Playback playback;
  private final SpeechService service;
  private final ClientTools tools = new ClientTools();

  private final ServiceUplink uplink;

  /// By attempt, until the core ends each.
  private final Map<Long, ReplyBuffer> replies = new ConcurrentHashMap<>();

  private final AtomicLong lastAttempt = new AtomicLong();
  private final AtomicBoolean cancelWanted = new AtomicBoolean();
  private final AtomicReference<@Nullable String> promptWanted = new AtomicReference<>();
  private volatile Effect.ServiceState state = new Effect.ServiceState(true, 0);

  /// The reader's count of the turns that the client has ended.
  private int turnsEnded;

  RelayPipeline(CallResources call, CallOptions options, SpeechService service) {
    this.service = service;
    inbox = call.inbox();
    playback = call.playback();

    uplink = new ServiceUplink(call, service, options, this::beginReply, tools);
  }

  /// Any thread.
  private ReplyBuffer beginReply() {
    long attempt = lastAttempt.incrementAndGet();
    var reply = new ReplyBuffer(attempt, inbox);
    replies.put(attempt, reply);
    inbox.post(new ServiceInput.ReplyBegan(attempt));
    return reply;
  }

  @Override
  public CallSetup.Kind kind() {
    return new CallSetup.Service(
        service.name(),
        service.can(SpeechService.Ability.CONVERSE),
        service.can(SpeechService.Ability.TEXT_TURNS),
        service.can(SpeechService.Ability.PUSH_TO_TALK));
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    if (promptWanted.get() != null) {
      cancelIfWanted();
      uplink.sendText(requireNonNull(promptWanted.getAndSet(null)));
    }
    boolean awaitsReply = uplink.isBetweenTurns() && state.settledTurn() != turnsEnded;
    if (!awaitsReply) {
      beforeAudio();
    }
    uplink.hear(audio, offset, length, awaitsReply);
  }

  private void beforeAudio() throws InterruptedException {
    if (uplink.startsTurn(state.idle())) {
      // Posted before the turn's first audio is written, so it cannot drop that turn's own reply.
      inbox.post(new ServiceInput.PushStarted());
    }
    uplink.sendHeld();
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    var input = new Input.Commanded(command, requestId, 0);
    switch (command) {
      case Command.Configure(CallOptions options) -> {
        uplink.configure(options);
        inbox.post(new Input.Configured(options, 0, false));
      }
      case Command.CommitInput _ -> commit(input);
      case Command.EndTurn _ -> {
        // A service that divides the turns answers unasked, and any answers silence with nothing.
        if (uplink.isPushToTalk() && uplink.hasTurn()) {
          endTurn();
          inbox.post(input);
        }
      }
      case Command.ClearInput _ -> {
        uplink.clear();
        inbox.post(input);
      }
      case Command.AddItem add -> addItem(add, input);
      case Command.Respond request -> respond(request, input);
      case Command.Greet(String text) -> uplink.greet(text);
      case Command.ReturnFromTransfer _ -> uplink.greet(LinePhrases.find("", "").transferFailed());
      case Command.SetVocabulary _ -> {} // A hint, which no such service takes during a call.
      case Command.RetrieveItem _, Command.ReportPlayback _, Command.Control _ -> inbox.post(input);
      case Command.Cancel _,
          Command.StopReply _,
          Command.PressKey _,
          Command.DeleteItem _,
          Command.Truncate _ -> {
        // Only the core knows whether this cancels a reply, and no later input may overtake that.
        inbox.post(input);
        inbox.awaitHandled();
        cancelIfWanted();
      }
    }
  }

  private void cancelIfWanted() throws InterruptedException {
    if (cancelWanted.getAndSet(false)) {
      uplink.cancelReply();
    }
  }

  private void commit(Input.Commanded input) throws InterruptedException {
    if (!uplink.isPushToTalk()) {
      inbox.post(input);
    } else if (uplink.hasTurn()) {
      endTurn();
    } else {
      String message = "The input buffer holds less than the 100 ms that a commit needs.";
      refuse(Problem.Kind.NOTHING_TO_COMMIT, message, input);
    }
  }

  private void endTurn() throws InterruptedException {
    beforeAudio();
    ServiceUplink.Turn turn = uplink.endTurn();
    inbox.post(new ServiceInput.TurnPushed(++turnsEnded, turn.id(), turn.millis()));
  }

  private void addItem(Command.AddItem add, Input.Commanded input) {
    if (add.speech() != null) {
      String message = service.name() + " takes audio only through the input buffer.";
      refuse(Problem.Kind.UNSUPPORTED, message, input);
      return;
    }
    if (add.item() instanceof Item.Message(_, Item.Role role, _, String text, _) && text != null) {
      uplink.noteTyped(role, text);
    }
    inbox.post(input);
  }

  private void respond(Command.Respond request, Input.Commanded input) throws InterruptedException {
    if (request.outOfBand() || request.context() != null) {
      refuse(
          Problem.Kind.UNSUPPORTED, service.name() + " answers only its own conversation.", input);
      return;
    }
    if (uplink.startsTextTurn()) {
      inbox.post(new ServiceInput.TurnTyped(++turnsEnded));
      uplink.sendTyped();
    }
    inbox.post(input);
  }

  private void refuse(Problem.Kind kind, String message, Input.Commanded input) {
    inbox.post(new Input.Refused(new Problem(kind, message), input.requestId()));
  }

  /// The connection opens with the first input, and ends with the call's scope.
  @Override
  public Input.Started start() {
    return new Input.Started(false, AgentChoices.NONE, false, false, List.of());
  }

  @Override
  public Now.InputProgress progress() {
    long samples = uplink.audioMillis() * Samples.PER_MILLI;
    return new Now.InputProgress(samples, samples, 0, 0);
  }

  @Override
  public void run(Effect.ForStages effect) {
    switch (effect) {
      case Effect.Play play -> {
        SpeechStream audio = SpeechStream.of(requireNonNull(replies.get(play.attempt())).audio());
        playback.play(new Utterance(play, audio, () -> null, inbox::post));
      }
      case Effect.DropAudio(long attempt) -> requireNonNull(replies.get(attempt)).dropAudio();
      case Effect.EndAttempt(long attempt) -> requireNonNull(replies.remove(attempt)).dropAudio();
      case Effect.CancelServiceReply _ -> cancelWanted.set(true);
      case Effect.PromptService(String text) -> promptWanted.set(text);
      case Effect.AnswerTool(String callId, String output) -> tools.answer(callId, output);
      case Effect.ServiceState latest -> state = latest;
      default -> throw new IllegalArgumentException("Not the relay's: " + effect.getClass());
    }
  }
}
