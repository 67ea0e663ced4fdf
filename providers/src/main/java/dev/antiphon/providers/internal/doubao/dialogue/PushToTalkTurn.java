package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.CommitGate;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;

/// One push-to-talk turn, from its BOS until it is published or dropped. Only the copy of the
/// user's audio is published before that.
final class PushToTalkTurn {
  final CommitGate gate;
  private final Publisher publisher;
  private final OutputRoute history;
  private final String id;

  private String hypothesis = "";
  private boolean hasAudio;
  private boolean submitted;
  private boolean recognised;

  PushToTalkTurn(Publisher publisher, String id) {
    this.publisher = publisher;
    this.id = id;
    gate = publisher.gate();
    history = publisher.history(id);
  }

  void record(Chunk.Audio audio) {
    hasAudio |= audio.bytes().length > 0;
    history.audio(audio.format(), audio.bytes());
  }

  void endRecording() {
    history.end();
  }

  boolean hasAudio() {
    return hasAudio;
  }

  void setHypothesis(String text) {
    hypothesis = text;
  }

  boolean hasWords() {
    return !hypothesis.isEmpty();
  }

  /// EndASR has gone.
  void submitted() {
    submitted = true;
  }

  /// ASREnded has come.
  void recognised() {
    recognised = true;
  }

  boolean isComplete() {
    return submitted && recognised;
  }

  /// The transcript, and then the response so far, if it was not cancelled.
  void publish() {
    if (!gate.hasOverflowed()) {
      OutputRoute transcript = publisher.transcript(id);
      transcript.openText();
      transcript.revise(hypothesis);
      transcript.end();
    }
    gate.commit();
  }

  /// Nothing more is seen of it.
  void withdraw() {
    history.end();
    gate.discard();
  }

  /// Its response gets one error EOS.
  void fail(Chunk.Failure cause) {
    history.fail(cause);
    gate.reject(cause);
  }
}
