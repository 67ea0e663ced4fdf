package dev.antiphon.internal.call;

import dev.antiphon.internal.call.Problem.Kind;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A client's edits to its conversation. Call thread only.
public final class ItemCommands {
  private final CallContext call;
  private final Conversation conversation;

  public ItemCommands(CallContext call) {
    this.call = call;
    conversation = call.conversation();
  }

  /// Returns whether the item was added.
  public boolean add(Command.AddItem command, @Nullable String requestId) {
    Item item = command.item();
    String afterId = command.afterId();
    if (conversation.find(item.id()) != null) {
      call.refuse(Kind.DUPLICATE_ITEM_ID, "An item has the id '" + item.id() + "'.", requestId);
      return false;
    }
    if (item instanceof Item.FunctionOutput output
        && !conversation.hasFunctionCall(output.callId())) {
      String message = "No function call has the call_id '" + output.callId() + "'.";
      call.refuse(Kind.UNKNOWN_FUNCTION_CALL, message, requestId);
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
    call.emit(new CallEvent.ItemAdded(item, conversation.previousId(item.id())));
    return true;
  }

  public void retrieve(String itemId, @Nullable String requestId) {
    Item item = conversation.find(itemId);
    if (item == null) {
      refuseUnknown(Kind.UNKNOWN_ITEM_TO_RETRIEVE, itemId, requestId);
    } else {
      call.emit(new CallEvent.ItemRetrieved(item));
    }
  }

  public void delete(String itemId, @Nullable String requestId) {
    if (conversation.delete(itemId)) {
      call.emit(new CallEvent.ItemDeleted(itemId));
    } else {
      refuseUnknown(Kind.UNKNOWN_ITEM, itemId, requestId);
    }
  }

  /// Cuts the reply at the client's figure. `stopPlaying` is given its id, in case it still plays.
  public void truncate(
      Command.Truncate command, @Nullable String requestId, Consumer<String> stopPlaying) {
    String itemId = command.itemId();
    SpokenReply speech = conversation.speech(itemId);
    if (speech != null) {
      long heardMillis = speech.truncate(command.playedMillis());
      stopPlaying.accept(itemId);
      call.emit(new CallEvent.ItemTruncated(itemId, heardMillis));
    } else if (conversation.find(itemId) == null) {
      refuseUnknown(Kind.UNKNOWN_ITEM, itemId, requestId);
    } else {
      String message = "Only a spoken reply can be truncated, and '" + itemId + "' is not one.";
      call.refuse(Kind.NOT_A_SPOKEN_REPLY, message, requestId);
    }
  }

  /// A report on an item that is gone is stale, not wrong.
  public void report(Command.ReportPlayback command) {
    SpokenReply speech = conversation.speech(command.itemId());
    if (speech != null) {
      speech.report(command.playedMillis());
    }
  }

  private void refuseUnknown(Kind kind, String itemId, @Nullable String requestId) {
    call.refuse(kind, "The conversation has no item '" + itemId + "'.", requestId);
  }
}
