package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.RestoredCall;
import dev.antiphon.turn.TurnSnapshot;
import java.util.HashSet;
import java.util.Set;

/// The client's events come in an order that it can follow, and all that they open is closed.
final class EventOrderCheck extends Check {
  private final Set<String> items = new HashSet<>();
  private final Set<String> untranscribed = new HashSet<>();
  private final Set<String> responses = new HashSet<>();
  private final Set<String> openMessages = new HashSet<>();
  private String conversationResponse;
  private String speech;
  private String silence;
  private boolean paused;
  private boolean ended;
  private boolean clientEndsSpeech;
  private TurnSnapshot.State floor = TurnSnapshot.State.IDLE;

  EventOrderCheck(RestoredCall restored) {
    if (restored != null) {
      restored.items().forEach(item -> items.add(item.id()));
    }
  }

  @Override
  void input(Input input) {
    ended |= input instanceof Input.Ended;
    if (input instanceof Input.Configured configured) {
      clientEndsSpeech = configured.options().turnDetection() == null;
    }
  }

  @Override
  void effect(Effect effect) {
    if (effect instanceof Effect.Play play) {
      require(openMessages.contains(play.part().responseId()), "only an open message plays", play);
    }
  }

  @Override
  void observation(Observation observation) {
    if (observation instanceof CallEvent event) {
      require(!ended, "a client that has gone is sent nothing", event);
      ofInput(event);
      ofOutput(event);
    }
  }

  private void ofInput(CallEvent event) {
    switch (event) {
      case CallEvent.SpeechStarted started -> {
        require(speech == null, "one input is announced at a time", event);
        speech = started.itemId();
      }
      case CallEvent.SpeechStopped stopped -> {
        require(stopped.itemId().equals(speech), "speech stops after it starts", event);
        speech = null;
      }
      case CallEvent.IdleTimeout idle -> silence = idle.itemId();
      case CallEvent.ItemAdded(Item item, String previousId) -> {
        add(item.id(), previousId);
        if (item instanceof Item.Message said
            && said.text() == null
            && !item.id().equals(silence)) {
          untranscribed.add(item.id());
        }
      }
      case CallEvent.Transcribed whole ->
          require(untranscribed.remove(whole.itemId()), "a turn is transcribed once", event);
      case CallEvent.TranscriptionFailed failed -> untranscribed.remove(failed.itemId());
      case CallEvent.ItemDeleted(String id) -> {
        require(items.remove(id), "a deleted item existed", event);
        untranscribed.remove(id);
      }
      case CallEvent.FloorChanged changed -> floor = changed.snapshot().state();
      default -> {}
    }
  }

  private void ofOutput(CallEvent event) {
    switch (event) {
      case CallEvent.ResponseCreated(String id, Command.Respond request) -> {
        require(responses.add(id), "a response is created once", event);
        if (!request.outOfBand()) {
          require(
              conversationResponse == null, "the conversation has one response at a time", event);
          conversationResponse = id;
        }
      }
      case CallEvent.MessageStarted(CallEvent.Part part, String previousId) -> {
        require(openMessages.add(part.responseId()), "a response has one message", event);
        addOutput(part, previousId);
      }
      case CallEvent.MessageDelta delta ->
          require(
              openMessages.contains(delta.part().responseId()),
              "text is of an open message",
              event);
      case CallEvent.MessageDone done ->
          require(openMessages.remove(done.part().responseId()), "a message ends once", event);
      case CallEvent.FunctionCalled called -> addOutput(called.part(), called.previousId());
      case CallEvent.ResponseDone done -> {
        require(responses.remove(done.responseId()), "a response ends once", event);
        require(!openMessages.contains(done.responseId()), "its message ends first", event);
        conversationResponse = done.request().outOfBand() ? conversationResponse : null;
      }
      case CallEvent.PlaybackPaused(boolean hold) -> paused = hold;
      case CallEvent.PlaybackCleared _ -> paused = false;
      default -> {}
    }
  }

  private void addOutput(CallEvent.Part part, String previousId) {
    require(responses.contains(part.responseId()), "output is of an announced response", part);
    if (!part.outOfBand()) {
      add(part.itemId(), previousId);
    }
  }

  private void add(String id, String previousId) {
    require(previousId == null || items.contains(previousId), "an item follows a known one", id);
    require(items.add(id), "an item is added once", id);
  }

  @Override
  String waitingFor() {
    if (!responses.isEmpty()) {
      return "the end of " + responses;
    } else if (!untranscribed.isEmpty()) {
      return "the transcript of " + untranscribed;
    } else if (speech != null && !clientEndsSpeech) {
      return "the end of the speech of " + speech;
    } else if (paused) {
      return "playback to resume";
    }
    return floor == TurnSnapshot.State.IDLE ? null : "the end of the state " + floor;
  }
}
