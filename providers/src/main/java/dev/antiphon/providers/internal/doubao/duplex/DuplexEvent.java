package dev.antiphon.providers.internal.doubao.duplex;

import java.util.List;

/// What a running session reports. An id that the service left out is empty.
sealed interface DuplexEvent {

  /// One step of the transcription of an utterance. The text is always the whole text so far.
  record Transcription(Stage stage, String itemId, String text) implements DuplexEvent {
    enum Stage {
      STARTED,
      REVISED,
      COMPLETED,
      FAILED
    }
  }

  /// One step of a response. Its ids can change from one step to the next.
  record Step(String questionId, String responseId, Content content) implements DuplexEvent {}

  sealed interface Content {}

  record TextDelta(String text) implements Content {}

  record TextDone(String text) implements Content {}

  record AudioStarted() implements Content {}

  @SuppressWarnings("ArrayRecordComponent") // The receiver keeps the array.
  record AudioDelta(byte[] bytes) implements Content {}

  record AudioDone() implements Content {}

  record Calls(List<Call> calls) implements Content {}

  /// It has no ids, and may also come after a function call or for a cancelled response.
  record Done() implements Content {}

  record Call(String id, String name, String arguments) {}
}
