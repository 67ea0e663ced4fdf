package dev.antiphon.internal.call;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A call's settings and history, rebuilt from its facts within a conversation's limits. One thread
/// builds it, and must not use it once the call has started.
public final class RestoredCall {
  private static final String TOOL_CUT_OFF =
      "{\"error\":\"The connection was lost while the tool ran. It may or may not have taken"
          + " effect.\"}";

  final Conversation conversation = new Conversation();

  private final ObjectNode settings = JsonNodeFactory.instance.objectNode();

  /// The last input whose answer the client cancelled.
  private @Nullable String waivedId;

  public void add(JournalRecord fact) {
    switch (fact) {
      case JournalRecord.Added(Item item, String previousId, JournalRecord.Reach reach, _) -> {
        if (reach != JournalRecord.Reach.CLIENT) {
          conversation.restore(item, previousId, reach == JournalRecord.Reach.AGENT);
        }
      }
      case JournalRecord.Transcribed(String id, String text) ->
          conversation.update(
              new Item.Message(id, Item.Role.USER, true, text, Item.Status.COMPLETED));
      case JournalRecord.SentenceHeard(String id, String previousId, String text) -> {
        String before = conversation.find(id) instanceof Item.Message said ? words(said) : "";
        var item =
            new Item.Message(id, Item.Role.ASSISTANT, true, before + text, Item.Status.IN_PROGRESS);
        conversation.restore(item, previousId, false);
      }
      case JournalRecord.Heard(Item.Message item, String previousId) ->
          conversation.restore(item, previousId, false);
      case JournalRecord.Deleted(String id) -> conversation.delete(id);
      case JournalRecord.Cancelled _ ->
          waivedId = conversation.lastVisibleId(RestoredCall::asksForAnswer);
      case JournalRecord.Settings(ObjectNode changed) -> settings.setAll(changed);
      default -> {}
    }
  }

  /// Closes what the last connection left open, and records all that follows in `sink`.
  public void settle(FactSink sink) {
    List<Item> items = conversation.afterPlayback();
    var answered = new HashSet<String>();
    for (Item item : items) {
      if (item instanceof Item.Message said && said.role() == Item.Role.ASSISTANT) {
        settle(said);
      } else if (item instanceof Item.FunctionOutput output) {
        answered.add(output.callId());
      }
    }
    conversation.recordIn(sink);
    var visible = new HashSet<>(conversation.visible());
    for (int i = 0; i < items.size(); i++) {
      if (items.get(i) instanceof Item.FunctionCall call
          && !visible.contains(call)
          && !answered.contains(call.callId())) {
        conversation.addHidden(
            new Item.FunctionOutput(Ids.next("item"), call.callId(), TOOL_CUT_OFF),
            i + 1 < items.size() ? items.get(i + 1).id() : null);
      }
    }
  }

  private void settle(Item.Message reply) {
    if (words(reply).isBlank()) {
      conversation.delete(reply.id());
    } else if (reply.status() == Item.Status.IN_PROGRESS) {
      String text = words(reply).stripTrailing();
      conversation.update(
          new Item.Message(reply.id(), reply.role(), reply.spoken(), text, Item.Status.INCOMPLETE));
    }
  }

  private static String words(Item.Message message) {
    return requireNonNullElse(message.text(), "");
  }

  /// The items that a client sees, oldest first.
  public List<Item> items() {
    return conversation.visible();
  }

  /// In the dialect's own form. Empty if they were lost.
  public ObjectNode settings() {
    return settings;
  }

  /// How much text the call will hold for it.
  public long chars() {
    return conversation.chars() + settings.toString().length();
  }

  /// The caller's turn or the client's tool result at the end, if its answer is still wanted and
  /// nothing of one was heard.
  public @Nullable String unansweredId() {
    Item last = null;
    var results = new HashSet<String>();
    for (Item item : items().reversed()) {
      if (item instanceof Item.FunctionOutput output) {
        results.add(output.callId());
      } else if (item instanceof Item.FunctionCall call && !results.contains(call.callId())) {
        return null; // The client will ask for the answer once it has sent that result.
      }
      last = last == null && asksForAnswer(item) ? item : last;
      if (item instanceof Item.Message said
          && (said.role() == Item.Role.ASSISTANT || asksForAnswer(said))) {
        break;
      }
    }
    return last == null || last.id().equals(waivedId) ? null : last.id();
  }

  private static boolean asksForAnswer(Item item) {
    return item instanceof Item.FunctionOutput
        || (item instanceof Item.Message said
            && said.role() == Item.Role.USER
            && (said.text() == null || !words(said).isBlank()));
  }
}
