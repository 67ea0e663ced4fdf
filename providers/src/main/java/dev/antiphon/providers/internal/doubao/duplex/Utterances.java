package dev.antiphon.providers.internal.doubao.duplex;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.RetiredIds;
import dev.antiphon.providers.internal.transform.Route;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Turns the service's transcription items into transcripts, one at a time. An item that replaces
/// an unfinished one takes over its transcript.
final class Utterances {
  private final Publisher publisher;
  private final Responses responses;
  private final Supplier<Chunk.Failure> failure;

  private RetiredIds retired = new RetiredIds();
  private @Nullable Route transcript;
  private String itemId = "";
  private boolean heardWords;

  /// @param failure words a failed transcription
  Utterances(Publisher publisher, Responses responses, Supplier<Chunk.Failure> failure) {
    this.publisher = publisher;
    this.responses = responses;
    this.failure = failure;
  }

  void take(DuplexEvent.Transcription event) {
    if (retired.contains(event.itemId())) {
      return;
    }
    Route route = routeOf(event.itemId());
    if (!event.text().isBlank()) {
      heardWords = true;
      route.revise(event.text());
    }
    switch (event.stage()) {
      case STARTED, REVISED -> {}
      case COMPLETED -> {
        route.end();
        responses.asked(itemId, heardWords);
        endItem();
      }
      case FAILED -> {
        route.fail(failure.get());
        responses.asked(itemId, false);
        endItem();
      }
    }
  }

  void forgetSession() {
    endItem();
    retired = new RetiredIds();
  }

  private Route routeOf(String id) {
    if (!id.isEmpty() && !id.equals(itemId)) {
      retired.add(itemId);
      itemId = id;
    }
    if (transcript == null) {
      responses.bargeIn();
      heardWords = false;
      transcript = publisher.transcript(publisher.nextNumberedSegment("rt"));
      transcript.openText();
    }
    return transcript;
  }

  private void endItem() {
    retired.add(itemId);
    itemId = "";
    transcript = null;
  }
}
