package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem.Kind;
import dev.antiphon.internal.call.history.Conversation;
import dev.antiphon.internal.call.history.SpokenReply;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A client's edits to its conversation.
record ItemCommands(Step step, Conversation conversation) {
  /// Returns whether the item was added.
  boolean add(Command.AddItem command, @Nullable String requestId) {
    Item item = command.item();
    String afterId = command.afterId();
    if (conversation.find(item.id()) != null) {
      step.refuse(Kind.DUPLICATE_ITEM_ID, "An item has the id '" + item.id() + "'.", requestId);
      return false;
    }
    if (item instanceof Item.FunctionOutput output
        && !conversation.hasFunctionCall(output.callId())) {
      String message = "No function call has the call_id '" + output.callId() + "'.";
      step.refuse(Kind.UNKNOWN_FUNCTION_CALL, message, requestId);
      return false;
    }
    if (afterId == null) {
      conversation.append(item);
    } else if (afterId.equals(Command.AddItem.ROOT)) {
      conversation.insertAfter(null, item);
    } else if (conversation.find(afterId) != null) {
      conversation.insertAfter(afterId, item);
    } else {
      refuseUnknown(Kind.UNKNOWN_ITEM, afterId, requestId);
      return false;
    }
    step.send(new CallEvent.ItemAdded(item, conversation.previousId(item.id())));
    return true;
  }

  void retrieve(String itemId, @Nullable String requestId) {
    Item item = conversation.find(itemId);
    if (item == null) {
      refuseUnknown(Kind.UNKNOWN_ITEM_TO_RETRIEVE, itemId, requestId);
    } else {
      step.send(new CallEvent.ItemRetrieved(item));
    }
  }

  void delete(String itemId, @Nullable String requestId) {
    if (conversation.delete(itemId)) {
      step.send(new CallEvent.ItemDeleted(itemId));
    } else {
      refuseUnknown(Kind.UNKNOWN_ITEM, itemId, requestId);
    }
  }

  /// Cuts the reply at the client's figure. `stopPlaying` is given its id, in case it still plays.
  void truncate(
      Command.Truncate command, @Nullable String requestId, Consumer<String> stopPlaying) {
    String itemId = command.itemId();
    SpokenReply speech = conversation.speech(itemId);
    if (speech != null) {
      long heardMillis = speech.truncate(command.playedMillis());
      stopPlaying.accept(itemId);
      step.send(new CallEvent.ItemTruncated(itemId, heardMillis));
    } else if (conversation.find(itemId) == null) {
      refuseUnknown(Kind.UNKNOWN_ITEM, itemId, requestId);
    } else {
      String message = "Only a spoken reply can be truncated, and '" + itemId + "' is not one.";
      step.refuse(Kind.NOT_A_SPOKEN_REPLY, message, requestId);
    }
  }

  /// A report on an item that is gone is stale, not wrong.
  void report(Command.ReportPlayback command) {
    SpokenReply speech = conversation.speech(command.itemId());
    if (speech != null) {
      speech.report(command.playedMillis());
    }
  }

  private void refuseUnknown(Kind kind, String itemId, @Nullable String requestId) {
    step.refuse(kind, "The conversation has no item '" + itemId + "'.", requestId);
  }
}
