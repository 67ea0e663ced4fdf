package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueEvent.Step;
import dev.antiphon.providers.internal.transform.OutputFramer;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.RetiredIds;

/// One response's events, onto its route. It is complete once both its text and its speech have
/// ended, in either order.
final class DialogueResponse {
  private static final int MAX_SENTENCE_CHARS = 1 << 16;

  final OutputRoute route;

  /// Every id that it has been seen under.
  final RetiredIds ids = new RetiredIds();

  private final OutputFramer framer;

  /// The text of the spoken sentences, which stands in if no chat text comes.
  private final StringBuilder sentences = new StringBuilder();

  private boolean sentenceHadText;
  private boolean hasText;
  private boolean hasSpeech;
  private boolean textEnded;
  private boolean speechEnded;

  DialogueResponse(OutputRoute route, AudioFormat output) {
    this.route = route;
    framer = new OutputFramer(output);
  }

  boolean hasBegun() {
    return hasText || hasSpeech;
  }

  boolean isComplete() {
    return textEnded && speechEnded;
  }

  /// For a greeting: the text is ours, so the service may send none of its own.
  void setText(String text) {
    take(new Step(Step.Kind.TEXT, "", "", text));
    take(new Step(Step.Kind.TEXT_ENDED, "", "", ""));
  }

  void take(Step step) {
    ids.add(step.questionId());
    ids.add(step.replyId());
    switch (step.kind()) {
      case TEXT -> {
        hasText |= !step.text().isEmpty();
        route.text(step.text());
      }
      case TEXT_ENDED -> {
        textEnded = true;
        route.endText();
      }
      case SENTENCE_BEGAN -> {
        hasSpeech = true;
        sentenceHadText = !step.text().isEmpty();
        remember(step.text());
      }
      case SENTENCE_ENDED -> remember(sentenceHadText ? "" : step.text());
      case SPEECH_ENDED -> {
        speechEnded = true;
        route.endAudio();
      }
    }
    if (isComplete()) {
      route.text(hasText ? "" : sentences.toString());
      route.end();
    }
  }

  /// @throws BadAudioException if the service's Ogg is damaged
  void audio(byte[] bytes) {
    framer.push(bytes, route);
  }

  private void remember(String sentence) {
    if (!hasText && sentences.length() < MAX_SENTENCE_CHARS) {
      sentences.append(sentence);
    }
  }
}
