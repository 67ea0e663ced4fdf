package dev.antiphon.internal.dialect.realtime;

import static java.util.stream.Collectors.joining;

import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Item.Role;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/// Reads the items that a client creates. A message's parts become one text.
final class ItemReader {
  private ItemReader() {}

  static Command.AddItem addition(EventFields event, InputAudioDecoder audio, AudioFormat format) {
    EventFields fields = event.object("item");
    String afterId = event.optionalId("previous_item_id");
    Item item = item(fields);
    if (!needsTranscript(item)) {
      return new Command.AddItem(item, afterId, null);
    }
    if (format.encoding() == AudioFormat.Encoding.OPUS) {
      throw fields.unsupported("content", "An item cannot hold Opus. Send packets, then commit.");
    }
    var speech = new ByteArrayOutputStream();
    fields.objects("content").forEach(part -> speech.writeBytes(audio.decode(format, part)));
    if (speech.size() == 0) {
      throw fields.invalid("content", "the audio is empty");
    }
    return new Command.AddItem(item, afterId, new Chunk.Audio(format, speech.toByteArray()));
  }

  /// One entry of a response's `input`.
  static Command.ContextItem contextItem(EventFields fields) {
    if (fields.text("type").equals("item_reference")) {
      return new Command.ContextItem(fields.id("id"), null);
    }
    Item item = item(fields);
    if (needsTranscript(item)) {
      throw fields.unsupported(
          "content", "A response's input cannot hold audio. Create the item, then refer to it.");
    }
    return new Command.ContextItem(item.id(), item);
  }

  private static boolean needsTranscript(Item item) {
    return item instanceof Item.Message message && message.text() == null;
  }

  private static Item item(EventFields fields) {
    String id = idOrNew(fields, "id", "item");
    if (id.equals(Command.AddItem.ROOT)) {
      throw fields.invalid("id", "'root' stands for the start of the conversation");
    }
    return switch (fields.oneOf("type", "message", "function_call", "function_call_output")) {
      case "function_call" ->
          new Item.FunctionCall(
              id, idOrNew(fields, "call_id", "call"), fields.id("name"), fields.text("arguments"));
      case "function_call_output" ->
          new Item.FunctionOutput(id, fields.id("call_id"), fields.text("output"));
      default -> message(id, fields);
    };
  }

  private static String idOrNew(EventFields fields, String name, String prefix) {
    return fields.given(name) ? fields.id(name) : Ids.next(prefix);
  }

  private static Item.Message message(String id, EventFields fields) {
    String name = fields.oneOf("role", "user", "assistant", "system");
    Role role = Role.valueOf(name.toUpperCase(Locale.ROOT));
    List<EventFields> parts = fields.objects("content");
    var texts = new ArrayList<String>();
    boolean spoken = !parts.isEmpty();
    for (EventFields part : parts) {
      String type = partType(role, part);
      spoken &= type.equals("input_audio");
      if (type.endsWith("_text")) {
        texts.add(part.text("text"));
      } else if (role == Role.ASSISTANT || !awaitsTranscript(part)) {
        texts.add(part.textOr("transcript", ""));
      }
    }
    if (!texts.isEmpty() && texts.size() < parts.size()) {
      throw fields.unsupported(
          "content", "One message cannot mix text and untranscribed audio. Create two.");
    }
    String text =
        spoken && texts.isEmpty()
            ? null
            : texts.stream().filter(words -> !words.isEmpty()).collect(joining("\n"));
    return new Item.Message(id, role, spoken, text, Item.Status.COMPLETED);
  }

  /// A client that restores a history sends speech back as it got it: with no audio, and a
  /// transcript that may be null.
  private static boolean awaitsTranscript(EventFields part) {
    return part.given("audio") ? part.textOr("transcript", "").isEmpty() : !part.has("transcript");
  }

  private static String partType(Role role, EventFields part) {
    if (part.text("type").equals("input_image")) {
      throw part.unsupported("type", "Images are not supported.");
    }
    return switch (role) {
      case SYSTEM -> part.oneOf("type", "input_text");
      case USER -> part.oneOf("type", "input_text", "input_audio");
      case ASSISTANT -> part.oneOf("type", "output_text", "output_audio");
    };
  }
}
