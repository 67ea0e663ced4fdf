package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.media.AudioFormat;

/// Plays a speech-to-speech service's reply.
///
/// A service does not say which words go with which audio. So the whole reply counts as one
/// sentence, and history keeps it only if all of it was heard.
final class ServiceSpeech extends Speech {
  private final StringBuilder transcript = new StringBuilder();

  ServiceSpeech(
      Step step, Attempts attempts, Playhead playhead, CallEvent.Part part, AudioFormat format) {
    super(step, attempts, playhead, part, format);
  }

  @Override
  Stage stage() {
    return Stage.SERVICE;
  }

  @Override
  boolean isCaptioned() {
    return false;
  }

  @Override
  boolean hasStarted() {
    return true;
  }

  @Override
  boolean awaitsAudio() {
    return true;
  }

  @Override
  void add(String text) {
    transcript.append(text);
  }

  @Override
  void endText(boolean whole) {
    super.endText(whole);
    boolean hasAudio = attempt != Attempts.NONE;
    if (whole && hasAudio) {
      reply().addSentence(transcript.toString());
    }
    if (whole) {
      reply().completeText(hasAudio ? "" : transcript.toString());
    }
  }
}
