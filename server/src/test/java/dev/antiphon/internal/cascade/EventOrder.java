package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent.Decided;
import dev.antiphon.internal.call.CallEvent.FunctionCalled;
import dev.antiphon.internal.call.CallEvent.IdleTimeout;
import dev.antiphon.internal.call.CallEvent.InputCommitted;
import dev.antiphon.internal.call.CallEvent.ItemAdded;
import dev.antiphon.internal.call.CallEvent.ItemDeleted;
import dev.antiphon.internal.call.CallEvent.MessageDelta;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallEvent.MessageStarted;
import dev.antiphon.internal.call.CallEvent.Part;
import dev.antiphon.internal.call.CallEvent.PlaybackCleared;
import dev.antiphon.internal.call.CallEvent.ResponseCreated;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallEvent.SpeechStarted;
import dev.antiphon.internal.call.CallEvent.SpeechStopped;
import dev.antiphon.internal.call.CallEvent.Transcribed;
import dev.antiphon.internal.call.CallEvent.TranscriptionFailed;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.testing.TestCaller;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// What must hold of everything that a call has sent, once it has come to rest.
final class EventOrder {
  private final Set<String> items = new HashSet<>();
  private final Set<String> untranscribed = new HashSet<>();
  private final Set<String> responses = new HashSet<>();
  private final Map<String, StringBuilder> openMessages = new HashMap<>();
  private String conversationResponse;
  private String speech;
  private String audible;
  private boolean yielded;

  static void check(List<Object> sent) {
    var order = new EventOrder();
    sent.forEach(order::accept);
    assertThat(order.responses).as("responses never done").isEmpty();
    assertThat(order.untranscribed).as("turns with no transcript or failure").isEmpty();
    assertThat(order.speech).as("speech never stopped").isNull();
  }

  private void accept(Object sent) {
    switch (sent) {
      case CallClient.Ending ending -> throw new AssertionError("The call ended: " + ending);
      case SpeechStarted started -> {
        assertThat(speech).as("speech started twice").isNull();
        speech = started.itemId();
        audible = yielded ? null : audible;
      }
      case SpeechStopped stopped -> {
        assertThat(stopped.itemId()).isEqualTo(speech);
        speech = null;
      }
      case Decided decided -> yielded = decided.action().equals("yield");
      case IdleTimeout idle -> untranscribed.add("idle " + idle.itemId());
      case InputCommitted(String id, _) -> {
        if (!untranscribed.remove("idle " + id)) {
          untranscribed.add(id);
        }
      }
      case Transcribed transcribed -> {
        assertThat(items).contains(transcribed.itemId());
        assertThat(untranscribed.remove(transcribed.itemId())).as("transcribed once").isTrue();
      }
      case TranscriptionFailed failed -> untranscribed.remove(failed.itemId());
      case ItemAdded(Item item, String previousId) -> add(item.id(), previousId);
      case ItemDeleted(String id) -> {
        assertThat(items.remove(id)).isTrue();
        untranscribed.remove(id);
      }
      default -> acceptOutput(sent);
    }
  }

  private void acceptOutput(Object sent) {
    switch (sent) {
      case ResponseCreated(String id, Command.Respond request) -> {
        assertThat(responses.add(id)).isTrue();
        if (!request.outOfBand()) {
          assertThat(conversationResponse).as("two responses at once").isNull();
          conversationResponse = id;
        }
      }
      case MessageStarted(Part part, String previousId) -> {
        assertThat(responses).contains(part.responseId());
        openMessages.put(part.responseId(), new StringBuilder());
        audible = part.spoken() ? part.itemId() : audible;
        if (!part.outOfBand()) {
          add(part.itemId(), previousId);
        }
      }
      case MessageDelta(Part part, String text) -> {
        assertThat(openMessages).containsKey(part.responseId());
        openMessages.get(part.responseId()).append(text);
      }
      case TestCaller.Audio audio -> assertThat(audio.itemId()).as("audio").isEqualTo(audible);
      case PlaybackCleared _ -> audible = null;
      case MessageDone(Part part, Item.Message item, _) -> {
        assertThat(openMessages.remove(part.responseId()).toString()).startsWith(item.text());
        audible = part.spoken() ? null : audible;
      }
      case FunctionCalled(Part part, Item item, String previousId) -> {
        assertThat(responses).contains(part.responseId());
        if (!part.outOfBand()) {
          add(item.id(), previousId);
        }
      }
      case ResponseDone done -> {
        assertThat(responses.remove(done.responseId())).isTrue();
        assertThat(openMessages).doesNotContainKey(done.responseId());
        conversationResponse = done.request().outOfBand() ? conversationResponse : null;
      }
      default -> {}
    }
  }

  private void add(String id, String previousId) {
    assertThat(previousId == null || items.contains(previousId)).as("previous item").isTrue();
    assertThat(items.add(id)).as("added once").isTrue();
  }
}
