package dev.antiphon.internal.call.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// What `CascadePipeline` and its drivers do with each command and effect, on [SimulatedStages].
final class SimulatedCascade implements CallSimulator.Drivers, SimulatedMicrophone.Listener {
  private static final long LIVE_CHUNK_MILLIS = 100;
  private static final int SEMANTIC_PREFIX_MILLIS = 300;
  private static final long ONSET_LAG_SAMPLES = 224 * Samples.PER_MILLI;

  /// The sentences that a synthesiser's input has room for.
  private static final int MAX_WAITING_SENTENCES = 4;

  private class Attempt {
    final long id;
    boolean stopped;

    Attempt(long id) {
      this.id = id;
      call.require(attempts.put(id, this) == null, "the attempt has started before", id);
    }

    void post(Input news) {
      if (!stopped || stages.ignoresCancel) {
        call.post(news);
      }
    }

    void postAfter(long delayMillis, Input news) {
      call.clock.after(delayMillis, () -> post(news));
    }

    void stop() {
      stopped = true;
    }
  }

  private final class Recognition extends Attempt {
    private final SimulatedStages.Answer answer = stages.recognizer.get();
    private final long from;
    private String partial = "";
    private boolean audioEnded;

    Recognition(long id, long from) {
      super(id);
      this.from = from;
      if (answer.failure() != null) {
        audioEnded = true;
        postAfter(answer.delayMillis(), new Input.Failed(id, answer.failure()));
      }
    }

    void follow() {
      if (audioEnded || stopped || answer.delayMillis() == VirtualClock.NEVER) {
        return;
      }
      String words = microphone.words(from, published(microphone.position()));
      if (!words.equals(partial)) {
        partial = words;
        postAfter(answer.delayMillis(), new Input.Recognized(id, words, false, false));
      }
      call.clock.after(LIVE_CHUNK_MILLIS, this::follow);
    }

    void endAudio(String words) {
      if (!audioEnded) {
        audioEnded = true;
        String text = requireNonNullElse(answer.text(), words);
        postAfter(answer.delayMillis(), new Input.Recognized(id, text, true, true));
      }
    }
  }

  /// Works on one sentence at a time.
  private final class Synthesis extends Attempt {
    private final Deque<Effect.Synthesize> waiting = new ArrayDeque<>();
    private final SimulatedPlayback.Source audio;
    private final @Nullable Failure refusal = stages.synthesizerRefusal.get();
    private boolean working;
    private boolean textEnded;

    Synthesis(long id) {
      super(id);
      audio = call.playback.newSource(id);
      if (refusal != null) {
        post(new Input.Failed(id, refusal));
      }
    }

    void add(Effect.Synthesize sentence) {
      call.require(!textEnded, "the text has ended", sentence);
      call.require(waiting.size() < MAX_WAITING_SENTENCES, "too many sentences wait", sentence);
      waiting.add(sentence);
      takeNext();
    }

    void endText() {
      textEnded = true;
      takeNext();
    }

    private void takeNext() {
      if (working || stopped || refusal != null) {
        return;
      }
      if (!waiting.isEmpty()) {
        synthesize(waiting.remove());
      } else if (textEnded) {
        audio.end(null);
      }
    }

    private void synthesize(Effect.Synthesize sentence) {
      working = true;
      SimulatedStages.Answer answer = stages.synthesizer.apply(sentence.spoken());
      long millis = stages.sentenceMillis.applyAsLong(sentence.spoken());
      long atOnce = answer.midway() ? millis / 2 : 0;
      if (atOnce > 0) {
        audio.addAudio(sentence.written(), atOnce);
      }
      call.clock.after(
          answer.delayMillis(),
          () -> {
            if (answer.failure() != null) {
              audio.end(answer.failure());
              return;
            }
            audio.addAudio(sentence.written(), millis - atOnce);
            audio.endSentence();
            working = false;
            takeNext();
          });
    }

    @Override
    void stop() {
      super.stop();
      audio.abort();
    }
  }

  private final class ToolRun extends Attempt {
    ToolRun(Effect.RunTool run) {
      super(run.attempt());
      SimulatedStages.Answer answer =
          requireNonNull(stages.tools.get(run.call().name())).apply(run.call());
      postAfter(
          answer.delayMillis(),
          answer.failure() != null
              ? new Input.Failed(id, answer.failure())
              : new Input.ToolReturned(id, requireNonNullElse(answer.text(), "done")));
    }
  }

  private final CallSimulator call;
  private final SimulatedStages stages;
  private final SimulatedMicrophone microphone;
  private final TurnManagerProvider turns;
  private final SimulatedTape tape = new SimulatedTape();
  private final Map<Long, Attempt> attempts = new LinkedHashMap<>();

  /// By response, until it is released: the names of the agent's own tools.
  private final Map<Long, Set<String>> toolsOffered = new HashMap<>();

  private boolean detects;
  private long prefixSamples;
  private long clipSamples;

  SimulatedCascade(CallSimulator call, TurnManagerProvider turns) {
    this.call = call;
    this.turns = turns;
    stages = call.stages;
    microphone = call.microphone;
  }

  @Override
  public Input.Started start() {
    useGate(call.options.turnDetection());
    microphone.listen(this);
    return new Input.Started(
        stages.streams.test(call.options.language()), stages.choices, stages.turnsAway);
  }

  private void useGate(@Nullable TurnDetection detection) {
    detects = detection != null;
    if (detection == null) {
      microphone.detectWith(null);
      return;
    }
    TurnDetection.Silence silence = detection instanceof TurnDetection.Silence it ? it : null;
    microphone.detectWith(silence != null ? silence.silenceMillis() : turns.speechGap().toMillis());
    prefixSamples =
        (long) (silence != null ? silence.prefixMillis() : SEMANTIC_PREFIX_MILLIS)
            * Samples.PER_MILLI;
    tape.advanceTo(microphone.position());
    tape.keepPast(prefixSamples + ONSET_LAG_SAMPLES);
  }

  /// A recording's bytes are its words in UTF-8, with spaces after them to any length.
  @Override
  public void submit(Command command, @Nullable String requestId) {
    switch (command) {
      case Command.Configure(CallOptions options) -> {
        boolean cuts = detects != (options.turnDetection() != null);
        long position = cuts ? cut() : microphone.position();
        useGate(options.turnDetection());
        postBehindFence(
            position,
            new Input.Configured(options, position, stages.streams.test(options.language())));
      }
      case Command.CommitInput _, Command.EndTurn _, Command.ClearInput _ -> {
        long position = cut();
        postBehindFence(position, new Input.Commanded(command, requestId, position));
      }
      case Command.AddItem add when add.speech() != null -> {
        byte[] pcm = add.speech().bytes();
        clipSamples += pcm.length / 2;
        call.post(
            new Input.ClipAdded(
                new Command.AddItem(add.item(), add.afterId(), null), pcm, requestId));
      }
      default -> call.post(new Input.Commanded(command, requestId, 0));
    }
  }

  private long cut() {
    long position = microphone.cut();
    tape.limitHold(position);
    return position;
  }

  private void postBehindFence(long position, Input input) {
    tape.fence(position);
    call.post(input);
    call.afterHandled(tape::liftFence);
  }

  @Override
  public void speechStarted(long sample, long knownAt) {
    long from = Math.max(0, sample - prefixSamples);
    tape.advanceTo(knownAt);
    tape.hold(from);
    postBehindFence(knownAt, new Input.SpeechStarted(from, sample, knownAt));
  }

  @Override
  public void speechStopped(long sample, long knownAt) {
    tape.limitHold(sample);
    postBehindFence(knownAt, new Input.SpeechStopped(sample, knownAt));
  }

  @Override
  public void audioBegan(long from) {
    tape.advanceTo(from);
    tape.hold(from);
    call.post(new Input.AudioBegan(from));
  }

  @Override
  public long published(long position) {
    return tape.published(position);
  }

  @Override
  public void run(Effect.ForStages effect) {
    switch (effect) {
      case Effect.Recognize start -> recognize(start);
      case Effect.RecognizeClip start ->
          new Recognition(start.attempt(), 0).endAudio(new String(start.pcm(), UTF_8).strip());
      case Effect.EndAudio(long attempt, long position) -> {
        Recognition live = running(attempt, Recognition.class, effect);
        live.endAudio(microphone.words(live.from, position));
      }
      case Effect.ReleaseAudio(long position) -> tape.release(position);
      case Effect.ReleaseClip(long samples) -> {
        clipSamples -= samples;
        call.require(clipSamples >= 0, "more is released than was held", effect);
      }
      case Effect.EndSpeech _ -> microphone.endSpeech();
      case Effect.AskAgent ask -> ask(ask);
      case Effect.RunTool run -> {
        Set<String> offered = toolsOffered.getOrDefault(run.response(), Set.of());
        call.require(offered.contains(run.call().name()), "the response has no such tool", run);
        var _ = new ToolRun(run);
      }
      case Effect.ReleaseAgent(long response) -> toolsOffered.remove(response);
      case Effect.StartSynthesis start -> {
        var _ = new Synthesis(start.attempt());
      }
      case Effect.Synthesize sentence ->
          running(sentence.attempt(), Synthesis.class, effect).add(sentence);
      case Effect.EndText(long attempt) -> running(attempt, Synthesis.class, effect).endText();
      case Effect.Play play -> {
        Synthesis synthesis = running(play.attempt(), Synthesis.class, effect);
        if (synthesis.refusal == null) {
          call.playback.play(synthesis.audio, play);
        }
      }
      case Effect.EndAttempt(long attempt) -> {
        running(attempt, Attempt.class, effect).stop();
        attempts.remove(attempt);
      }
      default -> call.require(false, "this is not the cascade's", effect);
    }
  }

  private <T extends Attempt> T running(long id, Class<T> type, Effect effect) {
    Attempt attempt = attempts.get(id);
    call.require(type.isInstance(attempt), "the attempt is unknown or has ended", effect);
    return requireNonNull(type.cast(attempt));
  }

  private void recognize(Effect.Recognize start) {
    tape.advanceTo(microphone.position());
    call.require(tape.holds(start.from()), "the audio has been released", start);
    var recognition = new Recognition(start.attempt(), start.from());
    if (start.to() == Effect.Recognize.LIVE) {
      call.clock.after(0, recognition::follow);
    } else {
      recognition.endAudio(microphone.words(start.from(), start.to()));
    }
  }

  private void ask(Effect.AskAgent ask) {
    var round = new Attempt(ask.attempt());
    Set<String> own =
        toolsOffered.computeIfAbsent(ask.response(), _ -> Set.copyOf(stages.tools.keySet()));
    var toolCalls = new ArrayList<Message.ToolCall>();
    var script = new AgentScript();
    stages.agent.accept(ask.prompt(), script);
    script.play(
        call.clock,
        action -> {
          switch (action) {
            case AgentScript.Say(String text) ->
                round.post(new Input.TextGenerated(round.id, text));
            case AgentScript.CallTool(Message.ToolCall toolCall) -> toolCalls.add(toolCall);
            case AgentScript.CountTokens(int input, int output) ->
                call.post(new Input.TokensUsed(round.id, input, output));
            case AgentScript.HangUp _ -> round.post(new Input.AgentHungUp());
            case AgentScript.End(Failure failure, boolean incomplete) ->
                round.post(
                    failure != null
                        ? new Input.Failed(round.id, failure)
                        : new Input.Generated(round.id, toolCalls, own, incomplete));
          }
        });
  }

  @Override
  public void close() {
    attempts.values().stream()
        .filter(attempt -> !(attempt instanceof ToolRun))
        .forEach(Attempt::stop);
  }
}
