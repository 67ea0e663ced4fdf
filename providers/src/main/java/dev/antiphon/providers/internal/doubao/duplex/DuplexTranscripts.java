package dev.antiphon.providers.internal.doubao.duplex;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.RetiredIds;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Turns the service's transcription items into transcripts, one at a time. An item that replaces
/// an unfinished one takes over its transcript.
///
/// The service also opens items that never get a word, so only the first word opens a transcript
/// and interrupts the response.
final class DuplexTranscripts {
  private final Publisher publisher;
  private final DuplexResponses responses;
  private final Supplier<Chunk.Failure> failure;

  private RetiredIds retired = new RetiredIds();
  private @Nullable OutputRoute transcript;
  private String itemId = "";

  /// @param failure what to report for a failed transcription
  DuplexTranscripts(
      Publisher publisher, DuplexResponses responses, Supplier<Chunk.Failure> failure) {
    this.publisher = publisher;
    this.responses = responses;
    this.failure = failure;
  }

  void take(DuplexEvent.Transcription event) {
    if (retired.contains(event.itemId())) {
      return;
    }
    if (!event.itemId().isEmpty() && !event.itemId().equals(itemId)) {
      retired.add(itemId);
      itemId = event.itemId();
    }
    if (event.text().codePoints().anyMatch(Character::isLetterOrDigit)) {
      openTranscript().revise(event.text());
    }
    switch (event.stage()) {
      case STARTED, REVISED -> {}
      case COMPLETED -> {
        if (transcript != null) {
          transcript.end();
          responses.questionEnded(itemId, true);
        }
        endItem();
      }
      case FAILED -> {
        if (transcript != null) {
          transcript.fail(failure.get());
        } else {
          publisher.refuseInput(publisher.nextNumberedSegment("rt"), failure.get());
        }
        responses.questionEnded(itemId, false);
        endItem();
      }
    }
  }

  void forgetSession() {
    endItem();
    retired = new RetiredIds();
  }

  private OutputRoute openTranscript() {
    if (transcript == null) {
      responses.bargeIn();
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
