package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/// The only way to a transform's output. It names routes and keeps track of them, so that an
/// interruption or a failure ends each exactly once. Only the loop's thread uses it and its routes.
public final class Publisher {
  /// How many finished responses stay interruptible, in case the consumer has not read them.
  private static final int REMEMBERED_RESPONSES = 256;

  private final OutputBuffer output;
  private final Set<OutputRoute> open = new LinkedHashSet<>();
  private final Deque<OutputRoute> responses = new ArrayDeque<>();
  private String inputId = InputRoute.DEFAULT_ID;
  private int segments;
  private boolean refused;

  Publisher(OutputBuffer output) {
    this.output = output;
  }

  /// Adds a chunk as it is, such as one that the transform passes on.
  public void append(Chunk chunk) {
    refused |= !output.append(chunk);
  }

  /// Starts counting the segments of an input route.
  public void restartSegments(String ofInputId) {
    inputId = ofInputId;
    segments = 0;
  }

  /// With the tag `rt`: `in:rt:1`, `in:rt:2` and so on.
  public String nextNumberedSegment(String tag) {
    segments++;
    return inputId + ":" + tag + ":" + segments;
  }

  /// With the tag `asr`: `in`, then `in:asr:2` and so on.
  public String nextSegment(String tag) {
    String numbered = nextNumberedSegment(tag);
    return segments == 1 ? inputId : numbered;
  }

  public OutputRoute transcript(String id) {
    return route(Chunk.route(id, Chunk.Role.USER, Chunk.TRANSCRIPT, Chunk.TRANSCRIPT));
  }

  /// A copy of the user's speech, for recording.
  public OutputRoute history(String id) {
    return route(Chunk.route(id, Chunk.Role.USER, Chunk.TRANSCRIPT, Chunk.HISTORY_AUDIO));
  }

  /// A response under a fresh id. It is pending, and so can be interrupted, from now on.
  public OutputRoute response() {
    String id = "response-" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    OutputRoute response = route(Chunk.route(id, Chunk.Role.MODEL, "", Chunk.ASSISTANT));
    if (responses.size() >= REMEMBERED_RESPONSES) {
      responses.stream().filter(old -> !old.isOpen()).findFirst().ifPresent(responses::remove);
    }
    responses.add(response);
    return response;
  }

  /// A gate for one push-to-talk turn.
  public CommitGate gate() {
    return new CommitGate(this);
  }

  /// Says that some of an input route could not be used, on a route of its own.
  public void refuseInput(String id, Chunk.Failure cause) {
    append(Chunk.route(id, Chunk.Role.USER, "", "").beginning().failing(cause));
  }

  /// A barge-in. Each response whose end the consumer has not taken loses its unread chunks and
  /// gets one interrupted route EOS. Transcripts and history stay.
  public void interrupt() {
    for (OutputRoute response = responses.poll(); response != null; response = responses.poll()) {
      response.interrupt();
    }
  }

  /// Interrupts the one response with this id, if there is one. An empty id means all.
  public void interrupt(String responseId) {
    if (responseId.isEmpty()) {
      interrupt();
    }
    for (OutputRoute response : responses) {
      if (response.id().equals(responseId)) {
        responses.remove(response);
        response.interrupt();
        return;
      }
    }
  }

  /// Gives every open channel and response an error EOS. What a gate still holds is dropped unseen.
  public void failOpenRoutes(Chunk.Failure cause) {
    for (OutputRoute route : List.copyOf(open)) {
      route.fail(cause);
    }
  }

  private OutputRoute route(Chunk template) {
    var route = new OutputRoute(this, template);
    open.add(route);
    return route;
  }

  void ended(OutputRoute route) {
    open.remove(route);
  }

  int withdraw(Predicate<Chunk> unwanted) {
    return output.withdraw(unwanted).size();
  }

  /// Whether the output has ended and takes no more.
  boolean isRefused() {
    return refused;
  }
}
