package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.media.internal.text.SentenceSplitter;
import java.util.ArrayList;
import java.util.List;

/// Gathers a transcript that comes in pieces of any size into sentences, since each subtitle
/// replaces the last on the screen. Only the writer uses it.
final class SubtitleSplitter {
  private static final int MAX_CHARS = 120;

  /// Text that has not grown for this much audio is shown as it is.
  private static final int MAX_WAIT_PACKETS = 5;

  private final SentenceSplitter splitter = new SentenceSplitter(MAX_CHARS, false);
  private int packetsLeft;

  /// Returns the sentences that the piece completes.
  List<String> add(String piece) {
    var sentences = new ArrayList<SentenceSplitter.Segment>();
    splitter.add(piece, sentences::add);
    packetsLeft = MAX_WAIT_PACKETS;
    return shown(sentences);
  }

  /// Counts a packet of audio, and says whether it is time for the [#rest].
  boolean isOverdue() {
    return packetsLeft > 0 && --packetsLeft == 0;
  }

  List<String> rest() {
    var sentences = new ArrayList<SentenceSplitter.Segment>();
    splitter.flush(sentences::add);
    packetsLeft = 0;
    return shown(sentences);
  }

  private static List<String> shown(List<SentenceSplitter.Segment> sentences) {
    return sentences.stream()
        .filter(sentence -> !sentence.spoken().isEmpty())
        .map(SentenceSplitter.Segment::written)
        .toList();
  }
}
