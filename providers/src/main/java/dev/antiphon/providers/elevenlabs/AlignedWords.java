package dev.antiphon.providers.elevenlabs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.session.SynthesisSession.AudioOut;

/// Makes words of one context's timed characters. A word may run over several chunks, and in
/// Chinese and Japanese each character is one.
final class AlignedWords {
  private final AudioOut out;
  private final StringBuilder word = new StringBuilder();
  private long endMillis;

  AlignedWords(AudioOut out) {
    this.out = out;
  }

  /// Takes a chunk's alignment, whose times count from `chunkMillis`.
  void add(JsonNode alignment, long chunkMillis) {
    JsonNode chars = alignment.path("chars");
    for (int i = 0; i < chars.size(); i++) {
      String next = chars.path(i).asText();
      if (next.isBlank() || beginsWord(next)) {
        endWord();
      }
      if (!next.isBlank()) {
        word.append(next);
        long start = alignment.path("charStartTimesMs").path(i).asLong();
        long duration = alignment.path("charDurationsMs").path(i).asLong();
        endMillis = Math.max(endMillis, chunkMillis + start + duration);
      }
    }
  }

  private boolean beginsWord(String next) {
    boolean unspaced = Transcripts.separator(word, next).isEmpty();
    return (unspaced && Character.isLetter(next.codePointAt(0)))
        || word.length() >= SynthesisSession.MAX_SENTENCE_CHARS;
  }

  void endWord() {
    if (!word.isEmpty()) {
      out.word(word.toString(), endMillis);
      word.setLength(0);
    }
  }
}
