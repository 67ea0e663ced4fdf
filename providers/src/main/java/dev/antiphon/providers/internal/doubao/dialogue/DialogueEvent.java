package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.providers.doubao.DoubaoException;

/// What a running session reports. An id that the service left out is empty.
sealed interface DialogueEvent {

  /// About the user's speech.
  sealed interface Recognition extends DialogueEvent {}

  /// ASRInfo: the first word was heard.
  record SpeechBegan(String questionId) implements Recognition {}

  /// ASRResponse: the whole text so far.
  record Hypothesis(String text) implements Recognition {}

  /// ASREnded.
  record SpeechEnded() implements Recognition {}

  /// ChatTextQueryConfirmed.
  record QueryAccepted(String questionId) implements DialogueEvent {}

  /// One step of a response.
  record Step(Kind kind, String questionId, String replyId, String text) implements DialogueEvent {
    enum Kind {
      TEXT,
      TEXT_ENDED,
      SENTENCE_BEGAN,
      SENTENCE_ENDED,
      SPEECH_ENDED
    }
  }

  /// TTSResponse. It has no ids, and belongs to the latest sentence.
  @SuppressWarnings("ArrayRecordComponent") // The receiver keeps the array.
  record Audio(byte[] bytes) implements DialogueEvent {}

  /// DialogCommonError, which leaves the connection open.
  record CommonError(DoubaoException cause) implements DialogueEvent {}
}
