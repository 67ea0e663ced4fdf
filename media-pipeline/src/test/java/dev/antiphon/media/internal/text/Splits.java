package dev.antiphon.media.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.text.SentenceSplitter.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/// Checks rows of tables in which ¶ is a line break and ¦ a cut.
final class Splits {
  private Splits() {}

  /// The text gives these segments, whether it comes whole or a character at a time.
  static void assertSpoken(String language, String text, String expected) {
    String written = text.replace('¶', '\n');
    for (List<String> deltas :
        List.of(List.of(written), written.chars().mapToObj(c -> "" + (char) c).toList())) {
      var splitter = new SentenceSplitter(200, false, language);
      var segments = new ArrayList<Segment>();
      deltas.forEach(delta -> splitter.add(delta, segments::add));
      splitter.flush(segments::add);

      assertThat(segments.stream().map(Segment::spoken).filter(words -> !words.isEmpty()))
          .as("in %d deltas", deltas.size())
          .containsExactly(expected.split("¦"));
      assertThat(segments.stream().map(Segment::written).collect(Collectors.joining()))
          .isEqualTo(written);
    }
  }
}
