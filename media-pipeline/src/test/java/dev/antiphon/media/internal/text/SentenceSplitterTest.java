package dev.antiphon.media.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.text.SentenceSplitter.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SentenceSplitterTest {
  private static final List<String> PIECES =
      List.of(
          "Hello there. ",
          "It is $7.25, ",
          "Dr. Lee said ",
          "at 5 p.m. ",
          "The end! ",
          "Why? ",
          "\"Stop.\" ",
          "(see below.) ",
          "well... ",
          "J. K. Rowling ",
          "\n",
          "\n\n1. ",
          "\n- ",
          "\n## ",
          "**bold** ",
          "_soft_ ",
          "`code` ",
          "[a link](http://x.test/a_(b)) ",
          "word ",
          "https://x.test/a?b=1. ",
          "\n```\nint x = 1;\n```\n",
          "😀 ",
          "👩‍👩‍👧",
          "好的。",
          "他问：“去吗？”",
          "明天下午3点，",
          "𠮷野家",
          "1,000.5 ",
          "2 * 3 ",
          "No. 5 ",
          "e.g. this; ",
          "U.S. ",
          "*67 ",
          "a_b@x.test ",
          "am 12. Mai ",
          "„Ja.“ ",
          "ঠিক। ",
          "| a | b |\n");

  private static List<Segment> split(int maxChars, boolean early, List<String> deltas) {
    var splitter = new SentenceSplitter(maxChars, early);
    var segments = new ArrayList<Segment>();
    deltas.forEach(delta -> splitter.add(delta, segments::add));
    splitter.flush(segments::add);
    assertThat(segments.stream().map(Segment::written).collect(Collectors.joining()))
        .isEqualTo(String.join("", deltas));
    return segments;
  }

  private static List<String> spoken(List<Segment> segments) {
    return segments.stream().map(Segment::spoken).filter(words -> !words.isEmpty()).toList();
  }

  private static List<String> cut(String text, Random random, int longest) {
    var deltas = new ArrayList<String>();
    for (int at = 0; at < text.length(); at += deltas.getLast().length()) {
      deltas.add(text.substring(at, Math.min(text.length(), at + 1 + random.nextInt(longest))));
    }
    return deltas;
  }

  /// In these tables, ¦ marks a cut and ¶ a line break.
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '§',
      textBlock =
          """
          It is $7.25. Next one.                    => It is $7.25.¦Next one.
          Pay 1,000.50 by 3:30. Thanks!             => Pay 1,000.50 by 3:30.¦Thanks!
          Dr. Lee met Mrs. Ng. They left.           => Dr. Lee met Mrs. Ng.¦They left.
          Come at 5 p.m. Monday or 6 p.m. Is it ok? => Come at 5 p.m. Monday or 6 p.m.¦Is it ok?
          J. K. Rowling chose plan B. It worked.    => J. K. Rowling chose plan B.¦It worked.
          The U.S. Senate, e.g. Today.              => The U.S. Senate, e.g. Today.
          No. Take No. 5 on Dec. 25.                => No.¦Take No. 5 on Dec. 25.
          Well... maybe. Wait… No.                  => Well... maybe.¦Wait…¦No.
          "Really?" he asked. "Yes." Fine.          => "Really?" he asked.¦"Yes."¦Fine.
          It works (mostly.) Try example.com now.   => It works (mostly.)¦Try example.com now.
          Steps:¶1. Open it.¶2. Close it            => Steps:¦1. Open it.¦2. Close it
          Steps: 1. Open it. 2. Shut it.            => Steps: 1. Open it.¦2. Shut it.
          -5 is cold. .5 is half. #1 wins.          => -5 is cold.¦.5 is half.¦#1 wins.
          好的。明天见！真的吗？                       => 好的。¦明天见！¦真的吗？
          他问：“去吗？”我说：“去。”                   => 他问：“去吗？”¦我说：“去。”
          价格是3.5元。"好"。读《你好！》吧。           => 价格是3.5元。¦"好"。¦读《你好！》吧。
          1.打开😀盖子。见https://a.test，好吗?好.行    => 1.打开盖子。¦见a.test，好吗?¦好.¦行
          """)
  void splitsTheSameWholeOrByCharacter(String text, String expected) {
    String written = text.replace('¶', '\n');
    assertThat(spoken(split(200, false, List.of(written)))).containsExactly(expected.split("¦"));
    assertThat(spoken(split(200, false, cut(written, new Random(0), 1))))
        .containsExactly(expected.split("¦"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          好的。明天                                   => 好的。
          好的。                                       => 好的。
          他问：“去吗？                                =>
          他问：“去吗？”                               => 他问：“去吗？”
          It is $7.                                   =>
          'It is $7. '                                => It is $7.
          Is it?                                      => Is it?
          'Ask Dr. '                                  =>
          Sure, I can                                 =>
          That is a good question,                    => That is a good question,
          That is a good question, and a hard one, so => That is a good question,
          Yes. That is a good question, and           => Yes.
          The date is December 25, 2030               =>
          今天天气很好，我们                            => 今天天气很好，
          """)
  void emitsAsEarlyAsIsSafe(String soFar, String expected) {
    var segments = new ArrayList<Segment>();
    new SentenceSplitter(200, true).add(soFar, segments::add);
    assertThat(spoken(segments)).isEqualTo(expected == null ? List.of() : List.of(expected));
  }

  @Test
  void keepsMarkupAndRunsOfMarksWithTheirSentence() {
    assertThat(split(200, false, List.of("**Hi.** What?! Yes. 😀")))
        .containsExactly(
            new Segment("**Hi.**", "Hi."),
            new Segment(" What?!", "What?!"),
            new Segment(" Yes.", "Yes."),
            new Segment(" 😀", ""));
  }

  @Test
  void startsAfreshAfterAFlush() {
    var splitter = new SentenceSplitter(200, true);
    var segments = new ArrayList<Segment>();
    splitter.add("One. [](/never closed", segments::add);
    splitter.flush(segments::add);
    splitter.flush(segments::add);
    splitter.add("Here is the second reply, and", segments::add);
    assertThat(segments)
        .extracting(Segment::spoken)
        .containsExactly("One.", "", "Here is the second reply,");
  }

  @Test
  void cutsALongSentenceAtAClauseThenAWord() {
    assertThat(spoken(split(20, false, List.of("one two three, four five six seven eight nine"))))
        .containsExactly("one two three,", "four five six seven", "eight nine");
    assertThat(spoken(split(5, false, List.of("𠮷𠮷𠮷")))).containsExactly("𠮷𠮷", "𠮷");
  }

  @Test
  void speechDoesNotDependOnDeltas() {
    var random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      String text =
          random.ints(12, 0, PIECES.size()).mapToObj(PIECES::get).collect(Collectors.joining());
      int maxChars = 30 + random.nextInt(100);
      boolean early = random.nextBoolean();
      List<String> whole = spoken(split(maxChars, early, List.of(text)));
      assertThat(spoken(split(maxChars, early, cut(text, random, 6)))).as(text).isEqualTo(whole);
    }
  }

  @Test
  void noiseLosesNothingAndStaysWithinTheLimit() {
    int[] alphabet = "aI1 \n.!?…。\"'“”()[]*_`|<>#-,，好😀𠮷\u200d".codePoints().toArray();
    var random = new Random(2);
    for (int round = 0; round < 5000; round++) {
      int[] noise = random.ints(40, 0, alphabet.length).map(i -> alphabet[i]).toArray();
      int maxChars = 2 + random.nextInt(20);
      String text = new String(noise, 0, noise.length);
      for (Segment segment : split(maxChars, true, cut(text, random, 5))) {
        assertThat(segment.spoken().length()).as(text).isLessThanOrEqualTo(maxChars);
        assertThat((segment.written() + " " + segment.spoken()).codePoints())
            .as(text)
            .noneMatch(c -> Character.getType(c) == Character.SURROGATE);
      }
    }
  }

  /// Quadratic work on a million characters would outlast the suite's time limit.
  @ParameterizedTest
  @ValueSource(strings = {".", "a", "a. ", "Hi! ", "[a](", "(", "*", "😀", "http://", "```x", " "})
  void splitsLongRepetitiveInputInLinearTime(String unit) {
    String text = "x" + unit.repeat(1_000_000 / unit.length());
    assertThat(spoken(split(4096, true, cut(text, new Random(3), 4))))
        .isEqualTo(spoken(split(4096, true, List.of(text))));
  }
}
