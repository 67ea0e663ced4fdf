package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.history.Conversation;
import org.jspecify.annotations.Nullable;

/// Puts the caller's speech into the history, and tells the client.
record SpeechItems(Step step, Conversation conversation) {
  /// Makes speech an item, whose transcript follows.
  void commitUntranscribed(String itemId) {
    conversation.append(speech(itemId, null));
    announce(speech(itemId, null));
  }

  /// Makes speech an item, with the same events as if its transcript followed.
  ///
  /// @param continuedId the turn that this one goes on from
  void commit(String itemId, String text, long audioMillis, @Nullable String continuedId) {
    conversation.append(speech(itemId, text), continuedId);
    announce(speech(itemId, null));
    transcribed(itemId, text, audioMillis);
  }

  /// Makes silence an item, which has no words to wait for.
  void commitSilence(String itemId) {
    conversation.append(speech(itemId, ""));
    announce(speech(itemId, ""));
  }

  private void announce(Item item) {
    String previousId = conversation.previousId(item.id());
    step.send(new CallEvent.InputCommitted(item.id(), previousId));
    step.send(new CallEvent.ItemAdded(item, previousId));
  }

  void transcribed(String itemId, String text, long audioMillis) {
    // A client that has deleted the item would fail on asking for it again.
    if (conversation.find(itemId) != null) {
      conversation.update(speech(itemId, text));
      step.send(new CallEvent.Transcribed(itemId, text, audioMillis / 1000.0));
    }
  }

  private static Item speech(String itemId, @Nullable String text) {
    return new Item.Message(itemId, Item.Role.USER, true, text, Item.Status.COMPLETED);
  }
}
