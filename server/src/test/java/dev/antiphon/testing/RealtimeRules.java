package dev.antiphon.testing;

import static dev.antiphon.testing.RealtimeShapes.require;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// What real clients rely on across events: their order, and the ids that tie them together.
final class RealtimeRules {
  private final boolean extras;
  private final Set<String> eventIds = new HashSet<>();
  private final List<String> conversation = new ArrayList<>();
  private final Map<String, Response> responses = new HashMap<>();
  private final Set<String> openParts = new HashSet<>();
  private final Set<String> speaking = new HashSet<>();
  private String playing;
  private boolean playingPcm;
  private boolean transcribes;

  private static final class Response {
    final List<String> items = new ArrayList<>();
    final Set<String> open = new HashSet<>();
    JsonNode created;
  }

  RealtimeRules(boolean extras) {
    this.extras = extras;
  }

  void check(JsonNode event) {
    RealtimeShapes.check(event);
    String type = event.get("type").asText();
    require(eventIds.isEmpty() == type.equals("session.created"), "session.created comes first");
    require(eventIds.add(event.get("event_id").asText()), "event_id is not unique");
    require(extras || !type.startsWith("antiphon."), "a stock client got an extra");
    require(transcribes || !type.contains("input_audio_transcription"), "no transcription is set");
    String itemId = event.path("item_id").asText(event.at("/item/id").asText());
    switch (type) {
      case "session.created", "session.updated" ->
          transcribes = !event.at("/session/audio/input/transcription").isNull();
      case "input_audio_buffer.speech_started" -> require(speaking.add(itemId), "started twice");
      case "input_audio_buffer.speech_stopped" -> require(speaking.remove(itemId), "never started");
      case "conversation.item.added" -> added(itemId, event.get("previous_item_id").textValue());
      case "antiphon.resumed" ->
          event.get("items").forEach(item -> conversation.add(item.get("id").asText()));
      case "conversation.item.deleted" -> require(conversation.remove(itemId), "no such item");
      case "conversation.item.input_audio_transcription.completed",
          "conversation.item.retrieved",
          "conversation.item.truncated" ->
          require(conversation.contains(itemId), "the item is not in the conversation");
      case "response.created" -> created(event.get("response"));
      case "response.done" -> done(event.get("response"));
      default -> {
        if (event.has("response_id")) {
          output(type, itemId, event);
        }
      }
    }
  }

  /// Checks a piece of output audio, and returns the id of its item.
  String checkAudio(boolean binary, int bytes) {
    require(binary == extras, "audio is binary for antiphon.v1 clients, and only for them");
    require(playing != null, "audio came while no spoken part was open");
    require(bytes > 0 && (!playingPcm || bytes % 2 == 0), "audio must be whole samples");
    return playing;
  }

  /// The ids of the conversation's items, as a client that follows the events has them.
  List<String> conversation() {
    return List.copyOf(conversation);
  }

  private void added(String id, String previousId) {
    require(!conversation.contains(id), "the item was added twice");
    require(previousId == null || conversation.contains(previousId), "unknown previous_item_id");
    conversation.add(conversation.indexOf(previousId) + 1, id);
  }

  private void created(JsonNode created) {
    require(created.get("status").asText().equals("in_progress"), "not in_progress");
    require(created.get("output").isEmpty() && created.get("usage").isNull(), "not empty");
    require(
        created.get("conversation_id").isNull()
            || responses.values().stream().allMatch(r -> r.created.get("conversation_id").isNull()),
        "two responses run in the conversation");
    var response = new Response();
    response.created = created;
    require(responses.put(created.get("id").asText(), response) == null, "created twice");
  }

  private void done(JsonNode done) {
    Response response = responses.remove(done.get("id").asText());
    require(response != null, "the response is not running");
    require(response.open.isEmpty(), "an output item is still open");
    require(done.get("usage").isObject(), "usage is missing");
    require(done.get("metadata").equals(response.created.get("metadata")), "metadata changed");
    require(
        done.at("/status_details/type").asText("completed").equals(done.get("status").asText()),
        "status and status_details disagree");
    require(
        done.get("output")
            .valueStream()
            .map(i -> i.get("id").asText())
            .toList()
            .equals(response.items),
        "output is not the items that were announced: " + response.items);
  }

  private void output(String type, String itemId, JsonNode event) {
    Response response = responses.get(event.get("response_id").asText());
    require(response != null, "the response is not running");
    if (type.equals("response.output_item.added")) {
      response.items.add(itemId);
      response.open.add(itemId);
    }
    require(response.open.contains(itemId), "the output item is not open");
    require(event.get("output_index").asInt() == response.items.indexOf(itemId), "wrong index");
    if (type.equals("response.content_part.added")) {
      openParts.add(itemId);
      if (event.at("/part/type").asText().equals("audio")) {
        require(playing == null, "two spoken parts are open");
        playing = itemId;
        playingPcm = response.created.at("/audio/output/format/type").asText().equals("audio/pcm");
      }
    }
    require(!event.has("content_index") || openParts.contains(itemId), "the part is not open");
    switch (type) {
      case "response.output_audio.delta" -> require(itemId.equals(playing), "audio after its end");
      case "response.output_audio.done" -> playing = null;
      case "response.content_part.done" -> openParts.remove(itemId);
      case "response.output_item.done" -> {
        require(!openParts.contains(itemId), "the part is still open");
        require(!event.at("/item/status").asText().equals("in_progress"), "still in_progress");
        response.open.remove(itemId);
      }
      default -> {}
    }
  }
}
