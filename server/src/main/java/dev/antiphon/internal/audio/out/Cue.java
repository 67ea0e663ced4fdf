package dev.antiphon.internal.audio.out;

import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// A mark between frames in the ring, which the writer reaches when it has sent those before it.
record Cue(Kind kind, Utterance utterance, int epoch, String caption, @Nullable Failure failure) {

  enum Kind {
    SENTENCE_BEGINS,
    SENTENCE_ENDS,
    UTTERANCE_ENDS
  }
}
