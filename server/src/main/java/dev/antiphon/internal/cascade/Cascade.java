package dev.antiphon.internal.cascade;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.ItemCommands;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.hearing.Ear;
import dev.antiphon.internal.hearing.GateSettings;
import dev.antiphon.internal.hearing.PagePool;
import dev.antiphon.internal.hearing.Tape;
import dev.antiphon.internal.hearing.VoiceDetector;
import dev.antiphon.media.StreamException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// One call's cascade: routes commands to its [Floor], which listens, and its [Responder].
final class Cascade implements Pipeline {
  private static final System.Logger LOG = System.getLogger(Cascade.class.getName());
  private static final double DEFAULT_THRESHOLD = 0.5;
  private static final int DEFAULT_PREFIX_MILLIS = 300;

  private final CallContext call;
  private final CascadeStages stages;
  private final CallOptions firstOptions;
  private final ItemCommands items;
  private final Responder responder;
  private final Floor floor;
  private final Tape tape;
  private final Ear ear;
  private final AgentChoices choices = new AgentChoices();
  private final LatencyWatch latency;
  private @Nullable Agent agent;
  private volatile boolean agentHasHungUp;

  Cascade(
      CallContext call,
      CallOptions options,
      CascadeStages stages,
      VoiceDetector detector,
      PagePool pages) {
    this.call = call;
    this.stages = stages;
    firstOptions = options;
    items = new ItemCommands(call);
    tape = new Tape(pages, call.memory());
    latency = new LatencyWatch(call);
    responder = new Responder(call, stages, options, choices, latency);
    floor = new Floor(call, stages, tape, responder, latency);
    ear = new Ear(call, detector, tape, floor, options.inputFormat(), gate(options));
  }

  private @Nullable GateSettings gate(CallOptions options) {
    return switch (options.turnDetection()) {
      case null -> null;
      case TurnDetection.Silence silence ->
          new GateSettings(silence.threshold(), silence.prefixMillis(), silence.silenceMillis());
      case TurnDetection.Semantic _ ->
          new GateSettings(
              DEFAULT_THRESHOLD,
              DEFAULT_PREFIX_MILLIS,
              (int) stages.turns().speechGap().toMillis());
    };
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    ear.hear(audio, offset, length);
  }

  @Override
  public Runnable prepare(Command command, @Nullable String requestId) throws InterruptedException {
    return switch (command) {
      case Command.Configure(CallOptions options) -> {
        ear.useFormat(options.inputFormat());
        long position = ear.useGate(gate(options));
        yield () -> {
          responder.useOptions(options);
          floor.configure(options, position);
        };
      }
      case Command.CommitInput _ -> {
        long position = ear.cut();
        yield () -> floor.commitForClient(position, requestId);
      }
      case Command.EndTurn _ -> {
        long position = ear.cut();
        yield () -> floor.endTurn(position, requestId);
      }
      case Command.ClearInput _ -> {
        long position = ear.cut();
        yield () -> floor.clear(position);
      }
      case Command.AddItem add -> prepareItem(add, requestId);
      case Command.RetrieveItem(String itemId) -> () -> items.retrieve(itemId, requestId);
      case Command.DeleteItem(String itemId) ->
          () -> {
            responder.cancelItem(itemId);
            items.delete(itemId, requestId);
          };
      case Command.Truncate truncate ->
          () -> items.truncate(truncate, requestId, responder::cancelItem);
      case Command.ReportPlayback report -> () -> items.report(report);
      case Command.Respond respond -> () -> responder.request(respond, requestId);
      case Command.Greet(String text) -> () -> responder.greet(text);
      case Command.Cancel cancel -> () -> responder.cancel(cancel.responseId(), requestId);
      case Command.StopReply _ -> responder::stopReply;
    };
  }

  private Runnable prepareItem(Command.AddItem add, @Nullable String requestId)
      throws InterruptedException {
    if (add.speech() == null) {
      return () -> items.add(add, requestId);
    }
    try {
      byte[] pcm = ear.decodeClip(add.speech());
      var bare = new Command.AddItem(add.item(), add.afterId(), null);
      return () -> floor.addRecording(bare, pcm, requestId);
    } catch (StreamException e) {
      return () -> call.refuse(Problem.Kind.LIMIT_EXCEEDED, e.failure().message(), requestId);
    }
  }

  @Override
  public void closeInput() {
    ear.close();
  }

  @Override
  public void start() throws Exception {
    agent =
        requireNonNull(stages.agents().create(new AgentsView()), "The agent factory returned null");
    responder.start(agent, floor::tell);
    floor.configure(firstOptions, 0);
    if (agentHasHungUp) {
      responder.turnAway();
    }
  }

  @Override
  public void answerResumed() {
    TurnDetection detection = firstOptions.turnDetection();
    if (detection != null && detection.createResponse()) {
      responder.answer();
    }
  }

  @Override
  public long inputMillis() {
    return tape.position() / Tape.SAMPLES_PER_MILLI;
  }

  @Override
  public long advance(long nowMillis) {
    long deadline;
    int changesBefore;
    do { // Each side can give the other more to do.
      changesBefore = floor.changes();
      deadline = floor.advance(nowMillis, ear);
      deadline = Math.min(deadline, responder.advance(nowMillis, floor.isAwaitingText()));
    } while (floor.changes() != changesBefore);
    latency.waitFor(floor.waitingFor());
    return deadline;
  }

  @Override
  public void close() {
    try (floor) {
      if (agent != null) {
        agent.close();
      }
    } catch (RuntimeException e) {
      LOG.log(
          System.Logger.Level.WARNING,
          call.id() + ": a plug-in failed to close",
          call.outbox().watcher().redacted(e));
    }
  }

  private final class AgentsView implements CallInfo {
    @Override
    public String id() {
      return call.id();
    }

    @Override
    public Map<String, String> metadata() {
      return call.metadata();
    }

    @Override
    public Agent model() {
      return stages.models().apply(this);
    }

    @Override
    public void hangUp() {
      agentHasHungUp = true;
      call.tools().noteHangUp();
      call.mailbox().post(responder::hangUpAfterReply);
    }

    @Override
    public void setInstructions(String instructions) {
      choices.instructions = instructions;
    }

    @Override
    public void setVoice(String voice) {
      choices.voice = voice;
    }

    @Override
    public void setGreeting(String greeting) {
      choices.greeting = greeting;
    }
  }
}
