package dev.antiphon.internal.call.stages;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Phrases;
import dev.antiphon.internal.audio.in.AudioInput;
import dev.antiphon.internal.audio.in.GateSettings;
import dev.antiphon.internal.audio.in.PauseScorer;
import dev.antiphon.internal.audio.in.Tape;
import dev.antiphon.internal.audio.in.VoiceDetector;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.Voice;
import dev.antiphon.internal.call.core.Availability;
import dev.antiphon.internal.call.core.CallSetup;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.core.Now;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.internal.call.runtime.Pipeline;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.Pcm;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// One call's cascade: gives the client's audio to the [AudioInput], and each of the core's effects
/// to the driver of its stage.
final class CascadePipeline implements Pipeline {
  private final CallResources call;
  private final Inbox inbox;
  private final CascadeStages stages;
  private final CallOptions firstOptions;
  private final Tape tape;
  private final AudioInput audio;
  private final RecognitionDriver recognition;
  private final AgentControls controls;
  private final AgentDriver agent;
  private final ModelDriver model;
  private final SynthesisDriver synthesis;
  private final CascadeStages.Recovery recovery;

  /// The call thread's, by attempt.
  private final Map<Long, Scope> scopes = new HashMap<>();

  CascadePipeline(
      CallResources call,
      CallOptions options,
      CascadeStages stages,
      VoiceDetector detector,
      Tape tape,
      ReplyPages replyPages) {
    this.call = call;
    this.stages = stages;
    this.tape = tape;
    inbox = call.inbox();
    firstOptions = options;
    audio = new AudioInput(call, detector, tape, options.inputFormat(), gate(options));
    recognition = new RecognitionDriver(call, stages.recognizers(), tape);
    recovery = stages.recovery();
    synthesis = new SynthesisDriver(call, stages.synthesizers(), recovery.recordings(), replyPages);
    model = new ModelDriver(call, recovery.health());
    controls =
        new AgentControls(
            call,
            info -> model.agentOver(stages.models().map(each -> each.apply(info))),
            recognition);
    agent = new AgentDriver(call, controls);
  }

  private @Nullable GateSettings gate(CallOptions options) {
    return switch (options.turnDetection()) {
      case null -> null;
      case TurnDetection.Silence silence ->
          new GateSettings(silence.threshold(), silence.prefixMillis(), silence.silenceMillis());
      case TurnDetection.Semantic _ -> GateSettings.withSilence(stages.turns().speechGap());
    };
  }

  @Override
  public CallSetup.Kind kind() {
    boolean voiceOnly = call.metadata().containsKey(CallMetadata.DIALECT);
    return new CallSetup.Stages(
        stages.turns(),
        stages.pauses() != null,
        recovery.redundancy(),
        recovery.slowToolDelay(),
        recovery.phrases(),
        stages.language(),
        voiceOnly,
        new CallSetup.Reprompts(
            recovery.repromptDelay(), CallMetadata.isTelephone(call.metadata())));
  }

  @Override
  public void hear(byte[] bytes, int offset, int length) throws InterruptedException {
    audio.hear(bytes, offset, length);
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    if (command instanceof Command.SetVocabulary(List<String> terms)) {
      recognition.useVocabulary(terms);
      return;
    }
    inbox.post(
        switch (command) {
          case Command.Configure(CallOptions options) -> {
            audio.useFormat(options.inputFormat());
            long position = audio.useGate(gate(options));
            inbox.afterHandled(() -> prepareSessions(options));
            yield new Input.Configured(options, position, recognition.streams(languageOf(options)));
          }
          case Command.CommitInput _, Command.EndTurn _ ->
              new Input.Commanded(command, requestId, audio.cutTurn());
          case Command.ClearInput _ -> new Input.Commanded(command, requestId, audio.cut());
          case Command.AddItem add when add.speech() != null -> decodeClip(add, requestId);
          default -> new Input.Commanded(command, requestId, 0);
        });
  }

  private Input decodeClip(Command.AddItem add, @Nullable String requestId)
      throws InterruptedException {
    try {
      byte[] pcm = audio.decodeClip(requireNonNull(add.speech()));
      return new Input.ClipAdded(
          new Command.AddItem(add.item(), add.afterId(), null), pcm, requestId);
    } catch (StreamException e) {
      var problem = new Problem(Problem.Kind.LIMIT_EXCEEDED, e.failure().message());
      return new Input.Refused(problem, requestId);
    }
  }

  @Override
  public void closeInput() {
    audio.close();
  }

  @Override
  public Input.Started start() throws Exception {
    Input.Started started = controls.start(stages.agents(), firstOptions);
    prepareSessions(firstOptions);
    return started;
  }

  private String languageOf(CallOptions options) {
    return controls.choices().applyTo(options).language();
  }

  /// Connects to the providers that the next turn will ask first.
  private void prepareSessions(CallOptions options) {
    ProviderHealth health = recovery.health();
    recognition.prepare(
        health.preferred(Stage.RECOGNITION, stages.recognizers()), languageOf(options));
    String voice = Objects.requireNonNullElse(controls.choices().voice(), options.reply().voice());
    synthesis.prepare(
        health.preferred(Stage.SYNTHESIS, stages.synthesizers()),
        new Voice(voice, options.reply().speed()));
  }

  @Override
  public Now.InputProgress progress() {
    return new Now.InputProgress(
        tape.position(), tape.published(), audio.stalledMillis(), audio.lagMillis());
  }

  @Override
  public Availability availability() {
    return recovery.health().availability();
  }

  @Override
  public void observe(Observation observation) {
    recovery.health().observe(call.id(), observation);
    controls.observe(observation);
  }

  @Override
  public void run(Effect.ForStages effect) {
    switch (effect) {
      case Effect.Recognize start -> recognition.start(start, begin(start.attempt()));
      case Effect.RecognizeClip start -> recognition.start(start, begin(start.attempt()));
      case Effect.EndAudio(long attempt, long position) -> recognition.endAudio(attempt, position);
      case Effect.ReleaseAudio(long position) -> tape.release(position);
      case Effect.ReleaseClip(long samples) -> tape.releaseClip(samples);
      case Effect.ScorePause pause -> score(pause, requireNonNull(stages.pauses()));
      case Effect.EndSpeech _ -> audio.endSpeech();
      case Effect.AskAgent ask -> agent.ask(ask, begin(ask.attempt()));
      case Effect.AskModel ask -> model.start(ask, begin(ask.attempt()));
      case Effect.FailModelRequest end -> model.fail(end);
      // A tool outlasts the call, so its scope is not the call's.
      case Effect.RunTool run -> agent.runTool(run, begin(run.attempt(), new Scope()));
      case Effect.ReleaseAgent(long response) -> agent.release(response);
      case Effect.SwitchAgent _ -> controls.switchAgent();
      case Effect.OpenSpeech(long attempt, _) -> synthesis.open(attempt, begin(attempt));
      case Effect.Synthesize sentence -> synthesis.start(sentence, begin(sentence.attempt()));
      case Effect.QueueSentence sentence -> synthesis.queue(sentence);
      case Effect.QueuePhrase phrase -> synthesis.queue(phrase);
      case Effect.PreparePhrases(Phrases phrases, Voice voice) ->
          recovery.recordings().prepare(phrases, voice);
      case Effect.CloseSpeech(long speech) -> synthesis.close(speech);
      case Effect.Play play -> synthesis.play(play);
      case Effect.EndAttempt(long attempt) -> {
        synthesis.forget(attempt);
        requireNonNull(scopes.remove(attempt)).close();
      }
      default -> throw new IllegalArgumentException("Not the cascade's: " + effect.getClass());
    }
  }

  private void score(Effect.ScorePause pause, PauseScorer scorer) {
    long from = Math.max(pause.from(), pause.to() - scorer.windowSamples());
    scorer.submit(
        Pcm.toSamples(tape.read(from, pause.to())),
        probability -> inbox.post(new Input.PauseScored(pause.sample(), probability)));
  }

  private Scope begin(long attempt) {
    return begin(attempt, call.scope());
  }

  private Scope begin(long attempt, Scope parent) {
    Scope scope = parent.child(call.observer().traceparent(attempt));
    scopes.put(attempt, scope);
    return scope;
  }

  @Override
  public void close() {
    scopes.values().forEach(Scope::close);
    controls.close();
  }
}
