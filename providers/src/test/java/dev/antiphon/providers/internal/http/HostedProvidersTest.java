package dev.antiphon.providers.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Transformer;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.doubao.DoubaoSynthesizer;
import dev.antiphon.providers.internal.classify.RemoteClassifiers;
import dev.antiphon.providers.internal.classify.RemoteModel;
import dev.antiphon.providers.openai.OpenAiChat;
import dev.antiphon.providers.openai.OpenAiEndpoint;
import dev.antiphon.providers.openai.OpenAiRecognizer;
import dev.antiphon.providers.openai.OpenAiSynthesizer;
import dev.antiphon.providers.openai.RecordedReply;
import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.http.TlsGateway;
import dev.antiphon.providers.testing.http.Transport;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.TurnSnapshot;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Each kind of provider, with more requests open at once than one connection allows.
class HostedProvidersTest {
  private static final Duration PATIENT = Duration.ofMinutes(2);
  private static final Transport TEN_STREAMS = Transport.HOSTED.withMaxStreams(10);
  private static final Chunk ROUTE = Chunk.route("a", Chunk.Role.USER, "", "");

  private final Crowd crowd = new Crowd(25);

  @Test
  void fiveHundredRepliesAtOnceShareAFewConnections() throws Exception {
    var replies = new Crowd(500);
    try (var openAi = new OpenAiSimulator();
        var gateway = new TlsGateway(openAi.baseUrl(), Transport.HOSTED)) {
      openAi.onChat(
          (_, out) -> {
            out.say("Good ");
            replies.gather();
            out.say("morning.");
          });
      var chat = new OpenAiChat(endpoint(gateway));

      assertThat(replies.runWarm(() -> ask(chat))).containsOnly("Good morning.");
      assertThat(openAi.requests(OpenAiSimulator.CHAT)).hasSize(1 + 500);
      assertThat(gateway.server().acceptedConnections()).isBetween(5, 8);
    }
  }

  @Test
  void transcriptions() throws Exception {
    try (var openAi = new OpenAiSimulator().onTranscription(_ -> crowd.gather("hello"));
        var gateway = new TlsGateway(openAi.baseUrl(), TEN_STREAMS)) {
      var recognizer = new OpenAiRecognizer(endpoint(gateway));
      Chunk speech = ROUTE.audio(AudioFormat.pcm(16_000), new byte[64_000]);

      assertThat(crowd.runWarm(() -> transform(recognizer, speech)))
          .allSatisfy(out -> assertThat(out).map(Streams::describe).asString().contains("hello"));
    }
  }

  @Test
  void speech() throws Exception {
    try (var openAi = new OpenAiSimulator().onSpeech(_ -> crowd.gather(OpenAiSimulator.tone(500)));
        var gateway = new TlsGateway(openAi.baseUrl(), TEN_STREAMS)) {
      allSpeak(new OpenAiSynthesizer(endpoint(gateway)));
    }
  }

  @Test
  void doubaoSpeech() throws Exception {
    try (var doubao = new DoubaoSimulator().speech(text -> crowd.gather(Answer.of(text, 100)));
        var gateway = new TlsGateway(doubao.baseUrl(), TEN_STREAMS)) {
      var client =
          DoubaoClient.ofApiKey(DoubaoSimulator.API_KEY)
              .withBaseUrl(gateway.baseUrl())
              .withTimeout(PATIENT);

      allSpeak(DoubaoSynthesizer.seed(client).withOutput(AudioFormat.Encoding.PCM));
      assertThat(doubao.violations()).isEmpty();
    }
  }

  @Test
  void classifiers() throws Exception {
    var service = ClassifierSimulator.Service.JEV;
    try (var simulator = new ClassifierSimulator(service);
        var gateway = new TlsGateway(simulator.baseUrl().toString(), TEN_STREAMS);
        var classifiers = new RemoteClassifiers(100, "THE_LIMIT")) {
      simulator.onRequest((_, reply) -> crowd.gather(reply).choose("complete", 0.99));
      URI url = URI.create(gateway.baseUrl());
      EndOfTurnClassifier classifier =
          classifiers.endOfTurn(
              RemoteModel.jev(url, ClassifierSimulator.KEY, service.defaultModel), PATIENT);
      var input = InputState.ofText(InputState.Boundary.FINAL, TurnSnapshot.State.LISTEN);

      crowd.runWarm(
          () -> classifier.classify(new EndOfTurnClassifier.Request("Hi", List.of(), input)));

      assertThat(simulator.requests()).hasSize(1 + 25);
    }
  }

  private void allSpeak(Transformer synthesizer) throws Exception {
    assertThat(crowd.runWarm(() -> transform(synthesizer, ROUTE.text("Hello."))))
        .allSatisfy(out -> assertThat(Streams.audio(out)).isNotEmpty());
  }

  private static OpenAiEndpoint endpoint(TlsGateway gateway) {
    return OpenAiEndpoint.of(gateway.baseUrl(), "m").withTimeout(PATIENT);
  }

  private static List<Chunk> transform(Transformer stage, Chunk input) throws Exception {
    try (var scope = new Scope()) {
      List<Chunk> output =
          Streams.drain(stage.transform(scope, ChunkStream.of(input.beginning().ending())));
      assertThat(output).map(Chunk::failure).containsOnlyNulls();
      return output;
    }
  }

  private static String ask(OpenAiChat chat) throws Exception {
    var reply = new RecordedReply();
    chat.respond(Prompt.of(List.of(new Message.User("Hi"))), reply);
    return reply.text();
  }
}
