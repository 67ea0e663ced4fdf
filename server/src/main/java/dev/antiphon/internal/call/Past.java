package dev.antiphon.internal.call;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A call's history, rebuilt from its facts within a conversation's limits. One thread builds it,
/// and must not use it once the call has started.
public final class Past {
  private static final String TOOL_CUT_OFF =
      "{\"error\":\"The connection was lost while the tool ran. It may or may not have taken"
          + " effect.\"}";

  final Conversation conversation = new Conversation();

  public void add(Fact fact) {
    switch (fact) {
      case Fact.Added(Item item, String previousId, Fact.Reach reach, _) -> {
        if (reach != Fact.Reach.CLIENT) {
          conversation.restore(item, previousId, reach == Fact.Reach.AGENT);
        }
      }
      case Fact.Transcribed(String id, String text) ->
          conversation.update(
              new Item.Message(id, Item.Role.USER, true, text, Item.Status.COMPLETED));
      case Fact.SentenceHeard(String id, String previousId, String text) -> {
        String before = conversation.find(id) instanceof Item.Message said ? words(said) : "";
        var item =
            new Item.Message(id, Item.Role.ASSISTANT, true, before + text, Item.Status.IN_PROGRESS);
        conversation.restore(item, previousId, false);
      }
      case Fact.Heard(Item.Message item, String previousId) ->
          conversation.restore(item, previousId, false);
      case Fact.Deleted(String id) -> conversation.delete(id);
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

  /// The caller's turn or the client's tool result at the end, of whose answer nothing was heard.
  public @Nullable String unansweredId() {
    for (Item item : items().reversed()) {
      if (item instanceof Item.Message said && said.role() != Item.Role.ASSISTANT) {
        String text = said.text();
        if (said.role() == Item.Role.USER && (text == null || !text.isBlank())) {
          return item.id();
        }
      } else {
        return item instanceof Item.FunctionOutput ? item.id() : null;
      }
    }
    return null;
  }
}
