package dev.antiphon.providers.internal.doubao.duplex;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.OutputFramer;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.RetiredIds;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// One response's events, onto its route. It may have several rounds of text and of audio, with
/// function calls between them, so its channels stay open until it is over.
final class DuplexResponse {
  private static final int MAX_CALLS = 32;

  private enum Phase {
    /// Nothing has come since the question, or since a function call.
    AWAITED,
    OPEN,
    CLOSED
  }

  final OutputRoute route;

  /// Every id that it has been seen under.
  final RetiredIds ids = new RetiredIds();

  private final OutputFramer framer;
  private final Set<String> callIds = new HashSet<>();
  private Phase text = Phase.AWAITED;
  private Phase audio = Phase.AWAITED;
  private int textChars;
  private String lastText = "";
  private int roundsRunning;
  private boolean done;
  private boolean hasOwnText;
  private boolean hasAudio;

  DuplexResponse(OutputRoute route, AudioFormat output) {
    this.route = route;
    framer = new OutputFramer(output);
  }

  /// For a greeting: the text is ours, and the service sends only its audio.
  void setText(String whole) {
    hasOwnText = true;
    endText(whole);
  }

  /// Takes one step other than function calls.
  ///
  /// @throws BadAudioException if the service's Ogg is damaged
  void take(DuplexEvent.Content content) {
    switch (content) {
      case DuplexEvent.TextDelta(String more) -> {
        text = Phase.OPEN;
        done = false;
        textChars += more.length();
        route.text(more);
      }
      case DuplexEvent.TextDone(String whole) -> endText(whole);
      case DuplexEvent.AudioStarted _ -> {
        audio = Phase.OPEN;
        done = false;
      }
      case DuplexEvent.AudioDelta delta -> {
        if (audio == Phase.OPEN) { // Otherwise it is the tail of an interrupted response.
          done = false;
          hasAudio = true;
          framer.push(delta.bytes(), route);
        }
      }
      case DuplexEvent.AudioDone _ -> audio = audio == Phase.OPEN ? Phase.CLOSED : audio;
      case DuplexEvent.Done _ -> done = !isCalling();
      case DuplexEvent.Calls _ -> throw new IllegalArgumentException("Calls are admitted instead");
    }
  }

  /// The whole text repeats the deltas, so only what they left out is new.
  private void endText(String whole) {
    boolean repeat = text == Phase.CLOSED && whole.equals(lastText);
    if (!repeat && whole.length() > textChars) {
      route.text(whole.substring(textChars));
    }
    text = Phase.CLOSED;
    textChars = 0;
    lastText = whole;
  }

  /// Counts a function call, and returns why it must not run, or null.
  Chunk.@Nullable Failure admit(DuplexEvent.Call call) {
    if (callIds.size() == MAX_CALLS) {
      return new Chunk.Failure(
          "The model made more than " + MAX_CALLS + " function calls in a turn",
          "tool_limit",
          false);
    }
    return callIds.add(call.id())
        ? null
        : new Chunk.Failure("The model repeated a function call's id", "tool_call_id", false);
  }

  void callsBegan() {
    roundsRunning++;
    done = false;
  }

  /// The results have gone, and the answer is still to come.
  void callsEnded() {
    roundsRunning--;
    text = text == Phase.OPEN ? text : Phase.AWAITED;
    audio = audio == Phase.OPEN ? audio : Phase.AWAITED;
  }

  boolean isCalling() {
    return roundsRunning > 0;
  }

  /// Whether text or audio has begun and not ended.
  boolean isMidStream() {
    return text == Phase.OPEN || audio == Phase.OPEN;
  }

  /// Whether it has text and no audio.
  boolean lacksAudio() {
    return !hasAudio && !lastText.isBlank();
  }

  boolean isComplete() {
    return (done || hasOwnText) && text == Phase.CLOSED && audio == Phase.CLOSED;
  }

  /// Whether it is done but for an end marker or a channel. The done event may have been another
  /// response's.
  boolean seemsComplete() {
    return done && (text != Phase.AWAITED || audio != Phase.AWAITED);
  }
}
