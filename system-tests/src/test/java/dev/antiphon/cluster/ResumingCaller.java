package dev.antiphon.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.RealtimeTestClient;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/// An `antiphon.v1` client that calls through nginx, and remembers what the model should be told.
final class ResumingCaller implements AutoCloseable {
  private static final int MAX_TRIES = 120;
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(500);

  final String name;
  final String callId;
  final String token;

  /// The prompt so far, as [OpenAiSimulator.Request#messages] gives it.
  final List<String> history = new ArrayList<>();

  private final Cluster cluster;
  private RealtimeTestClient client;

  ResumingCaller(Cluster cluster, String name) throws InterruptedException {
    this.cluster = cluster;
    this.name = name;
    var uri = RealtimeTestClient.uri(cluster.nginx.port, "model=in-the-query");
    var key = Map.of("Authorization", "Bearer " + Cluster.KEY);
    client = patiently(() -> RealtimeTestClient.connect(uri, key, "antiphon.v1"));
    token = client.resumeToken();
    callId = client.update("'instructions':'Speak to " + name + ".'").get("id").asText();
    history.add("system: Speak to " + name + ".");
  }

  /// On a busy machine the nodes may be running late, and then say to try again.
  private static RealtimeTestClient patiently(Supplier<RealtimeTestClient> dial)
      throws InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return dial.get();
      } catch (CompletionException e) {
        if (tries == MAX_TRIES
            || !(e.getCause() instanceof WebSocketHandshakeException refused)
            || !List.of(502, 503).contains(refused.getResponse().statusCode())) {
          throw e;
        }
        Thread.sleep(BETWEEN_TRIES);
      }
    }
  }

  RealtimeTestClient client() {
    return client;
  }

  /// Types a turn, and sees that the model is given the whole call and that its reply is spoken.
  void ask(String words) {
    String text = name + " " + words;
    client.type(text);
    client.send("response.create");
    awaitAnswerTo(text);
  }

  void awaitAnswerTo(String text) {
    JsonNode response = client.awaitResponse();
    assertThat(response.get("status").asText()).isEqualTo("completed");
    assertThat(client.audio(response.at("/output/0/id").asText())).isNotEmpty();
    history.add("user: " + text);
    assertThat(lastPrompt()).isEqualTo(history);
    history.add("assistant: You said: " + text);
  }

  List<String> lastPrompt() {
    return cluster.providers.requests(OpenAiSimulator.CHAT).stream()
        .map(OpenAiSimulator.Request::messages)
        .filter(messages -> messages.getFirst().equals(history.getFirst()))
        .toList()
        .getLast();
  }

  /// Reconnects, and returns the text of each item that the call still has.
  List<String> resume() throws InterruptedException {
    client.close();
    client = patiently(() -> RealtimeTestClient.resume(cluster.nginx.port, token));
    assertThat(client.events().getFirst().at("/session/id").asText()).isEqualTo(callId);
    JsonNode items = client.events("antiphon.resumed").getFirst().get("items");
    return items
        .valueStream()
        .map(item -> item.at("/content/0"))
        .map(part -> part.path(part.has("text") ? "text" : "transcript").asText())
        .toList();
  }

  @Override
  public void close() {
    client.close();
  }
}
