package dev.antiphon.internal.cli;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.stages.service.SpeechService;
import dev.antiphon.internal.cli.dial.SpeechClip;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import dev.antiphon.providers.internal.speech.Greeting;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnSnapshot;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/// Runs one request through a provider, outside any call.
final class Trials {
  static final EndOfTurnClassifier.Request TURN =
      new EndOfTurnClassifier.Request(
          "What time is it?",
          List.of(),
          InputState.ofText(Boundary.SENTENCE_END, TurnSnapshot.State.LISTEN));
  static final InterruptionClassifier.Request OVERLAP =
      new InterruptionClassifier.Request(
          "No, I meant Friday.",
          "It is on Monday.",
          List.of(),
          InputState.ofText(Boundary.SENTENCE_END, TurnSnapshot.State.DUAL));

  private static final Chunk ROUTE = Chunk.route("trial", Chunk.Role.USER, "", "");

  private Trials() {}

  /// The text as samples at [SpeechClip#RATE].
  static short[] speak(Synthesizer voice, String text, Duration limit) throws InterruptedException {
    List<Chunk.Audio> parts =
        run(voice, ROUTE.text(text), limit).stream()
            .filter(Chunk.Audio.class::isInstance)
            .map(Chunk.Audio.class::cast)
            .filter(audio -> audio.bytes().length > 0)
            .toList();
    var pcm = new ByteArrayOutputStream();
    if (!parts.isEmpty()) {
      PcmSink sink = (samples, from, count) -> pcm.writeBytes(Pcm.toBytes(samples, from, count));
      try (var decoder = AudioDecoder.open(parts.getFirst().format(), SpeechClip.RATE)) {
        for (Chunk.Audio part : parts) {
          decoder.decode(part.bytes(), 0, part.bytes().length, sink);
        }
        decoder.finish(sink);
      }
    }
    return Pcm.toSamples(pcm.toByteArray());
  }

  /// The words in samples at [SpeechClip#RATE].
  static String transcribe(Recognizer recognizer, short[] speech, Duration limit)
      throws InterruptedException {
    byte[] pcm = Pcm.toBytes(speech, 0, speech.length);
    var transcript = new StringBuilder();
    for (Chunk.Part part :
        run(recognizer, ROUTE.audio(AudioFormat.pcm(SpeechClip.RATE), pcm), limit)) {
      if (part instanceof Chunk.Text(String text, boolean replaces)) {
        transcript.replace(replaces ? 0 : transcript.length(), transcript.length(), text);
      }
    }
    return transcript.toString();
  }

  /// Holds one short session: a question if the service takes text, since some check the speaker
  /// only for a reply; or else a greeting; or else silence.
  static void converse(SpeechService service, Duration limit) throws InterruptedException {
    AudioFormat format = AudioFormat.pcm(SpeechClip.RATE);
    var reply =
        new ReplyOptions("", true, List.of(), Prompt.ToolChoice.Mode.AUTO, 0, format, "", 1);
    var setup =
        new SpeechService.Setup(
            false,
            SpeechService.END_WINDOW,
            format.encoding(),
            reply,
            List.of(),
            Ids.next("check"),
            _ -> {});
    Transformer adapter = service.transformers().apply(setup);
    if (service.abilities().contains(SpeechService.Ability.TEXT_TURNS)) {
      run(adapter, ROUTE.text("Hello."), limit);
    } else if (service.abilities().contains(SpeechService.Ability.CONVERSE)) {
      greet(adapter, limit);
    } else {
      run(adapter, ROUTE.audio(format, new byte[SpeechClip.RATE]), limit);
    }
  }

  /// The end of the input would not wait for a greeting, so it comes with the first sound.
  private static void greet(Transformer service, Duration limit) throws InterruptedException {
    var input = new OutputBuffer();
    input.append(Greeting.of("Hello."));
    try (var scope = new Scope()) {
      ChunkStream output = start(service, scope, input, limit);
      for (Chunk chunk; (chunk = output.next()) != null; ) {
        Chunk.Failure failure = chunk.failure();
        if (failure != null && !failure.equals(Chunk.Failure.INTERRUPTED)) {
          throw failure.toException();
        }
        if (chunk.part() instanceof Chunk.Audio) {
          input.close();
        }
      }
    }
  }

  /// What the language model says to a request for one word.
  static String askModel(Providers providers, Duration limit) throws Exception {
    return ask(providers.models().apply(new NoCall(providers)), "Say hello in one word.", limit);
  }

  /// What the agent says to one message.
  static String ask(Agent agent, String text, Duration limit) throws Exception {
    Prompt prompt =
        Prompt.of(List.of(new Message.User(text)))
            .withTools(
                agent.tools().stream().map(Tool::spec).toList(), Prompt.ToolChoice.Mode.AUTO);
    var reply = new WrittenReply();
    var answer =
        new FutureTask<>(
            () -> {
              agent.respond(prompt, reply);
              return reply.text();
            });
    Thread.startVirtualThread(answer);
    try {
      return answer.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } catch (TimeoutException _) {
      throw late(limit);
    } finally {
      answer.cancel(true);
    }
  }

  private static StreamException late(Duration limit) {
    return new StreamException("No result in " + limit.toSeconds() + " s", "timeout", true, null);
  }

  private static ChunkStream start(
      Transformer provider, Scope scope, ChunkStream input, Duration limit) {
    ChunkStream output = provider.transform(scope, input);
    scope.fork(
        "trial-deadline",
        () -> {
          Thread.sleep(limit);
          output.abort(late(limit));
        });
    return output;
  }

  private static List<Chunk.Part> run(Transformer provider, Chunk request, Duration limit)
      throws InterruptedException {
    try (var scope = new Scope()) {
      ChunkStream output =
          start(provider, scope, ChunkStream.of(request.beginning().ending()), limit);
      var parts = new ArrayList<Chunk.Part>();
      for (Chunk chunk; (chunk = output.next()) != null; ) {
        Chunk.Failure failure = chunk.failure();
        if (failure != null) {
          throw failure.toException();
        }
        if (chunk.part() != null) {
          parts.add(chunk.part());
        }
      }
      return parts;
    }
  }

  /// What an agent is told of its call when there is none.
  private record NoCall(Providers providers) implements CallInfo {
    @Override
    public String id() {
      return "check";
    }

    @Override
    public Map<String, String> metadata() {
      return Map.of();
    }

    @Override
    public Agent model() {
      return providers.models().apply(this);
    }

    @Override
    public void hangUp() {}
  }
}
