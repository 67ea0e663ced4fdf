package dev.antiphon.internal.dialect.realtime;

import static dev.antiphon.internal.dialect.realtime.EventWriter.contentEvent;
import static dev.antiphon.internal.dialect.realtime.EventWriter.event;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Part;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.dialect.wire.WireJson;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Writes a response as the protocol's events, in the order that clients expect.
final class ResponseEvents {
  private final EventWriter out;
  private final String conversationId = Ids.next("conv");

  ResponseEvents(EventWriter out) {
    this.out = out;
  }

  void created(CallEvent.ResponseCreated created) throws IOException {
    ObjectNode response =
        ResponseJson.created(created.responseId(), created.request(), conversationId);
    out.write(event("response.created").set("response", response));
  }

  void done(CallEvent.ResponseDone done) throws IOException {
    out.write(event("response.done").set("response", ResponseJson.done(done, conversationId)));
  }

  void messageStarted(Part part, @Nullable String previousId) throws IOException {
    itemAdded(part, ItemJson.startedMessage(part.itemId()), previousId);
    out.write(contentEvent("response.content_part.added", part).set("part", content(part, "")));
  }

  void messageDelta(Part part, String text) throws IOException {
    String type =
        part.spoken() ? "response.output_audio_transcript.delta" : "response.output_text.delta";
    out.write(contentEvent(type, part).put("delta", text));
  }

  void messageDone(Part part, Item.Message item, @Nullable String previousId) throws IOException {
    String text = Objects.requireNonNullElse(item.text(), "");
    if (part.spoken()) {
      out.write(contentEvent("response.output_audio.done", part));
      out.write(
          contentEvent("response.output_audio_transcript.done", part).put("transcript", text));
    } else {
      out.write(contentEvent("response.output_text.done", part).put("text", text));
    }
    out.write(contentEvent("response.content_part.done", part).set("part", content(part, text)));
    itemDone(part, ItemJson.write(item), previousId);
  }

  void functionCalled(Part part, Item.FunctionCall call, @Nullable String previousId)
      throws IOException {
    itemAdded(part, ItemJson.startedCall(call), previousId);
    out.write(argumentsEvent("delta", part, call).put("delta", call.arguments()));
    out.write(
        argumentsEvent("done", part, call)
            .put("name", call.name())
            .put("arguments", call.arguments()));
    itemDone(part, ItemJson.write(call), previousId);
  }

  static ObjectNode conversationEvent(String step, ObjectNode item, @Nullable String previousId) {
    return event("conversation.item." + step).put("previous_item_id", previousId).set("item", item);
  }

  private void itemAdded(Part part, ObjectNode item, @Nullable String previousId)
      throws IOException {
    out.write(event("response.output_item.added", part).set("item", item));
    if (!part.outOfBand()) {
      out.write(conversationEvent("added", item, previousId));
    }
  }

  private void itemDone(Part part, ObjectNode item, @Nullable String previousId)
      throws IOException {
    if (!part.outOfBand()) {
      out.write(conversationEvent("done", item, previousId));
    }
    out.write(event("response.output_item.done", part).set("item", item));
  }

  private static ObjectNode argumentsEvent(String step, Part part, Item.FunctionCall call) {
    return event("response.function_call_arguments." + step, part)
        .put("item_id", call.id())
        .put("call_id", call.callId());
  }

  private static ObjectNode content(Part part, String text) {
    return part.spoken()
        ? WireJson.object().put("type", "audio").put("transcript", text)
        : WireJson.object().put("type", "text").put("text", text);
  }
}
