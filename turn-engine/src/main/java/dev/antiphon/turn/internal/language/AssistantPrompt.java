package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/// The assistant's last line, which tells what kind of fragment is a whole answer.
///
/// @param text its last sentences, in plain form; empty if it has said nothing
record AssistantPrompt(String text) {
  private static final int LONGEST = 240;
  private static final Pattern QUESTION =
      Pattern.compile(
          "\\b(please|tell me|let me know|i need your|go ahead)\\b|请|吗|呢|告诉我|还是|哪|什么|多少|几");

  private static final Pattern INVITATION = Phrasings.get("invitation");
  private static final Pattern OPEN_QUESTION =
      Pattern.compile("\\b(what|which|when|where|who|how|why|or)\\b|还是|哪|什么|多少|几|谁|怎么");

  static AssistantPrompt of(List<TurnContext.Line> history) {
    for (TurnContext.Line line : history.reversed()) {
      if (line.speaker() == TurnSnapshot.Floor.ASSISTANT) {
        return new AssistantPrompt(Words.plain(Words.tail(line.text(), LONGEST)));
      }
    }
    return new AssistantPrompt("");
  }

  /// Whether it asks for something in particular.
  boolean asks() {
    return (QuestionMarks.occurIn(text) || contains(QUESTION)) && !contains(INVITATION);
  }

  boolean asksYesOrNo() {
    return asks() && !contains(OPEN_QUESTION);
  }

  /// Whether it gives the user something to refer back to.
  boolean setsTopic() {
    return !text.isBlank() && !contains(INVITATION);
  }

  boolean contains(Pattern pattern) {
    return pattern.matcher(text).find();
  }

  /// Whether one of the choices that it offers ends on this word, as in "with or without?".
  boolean offers(String word) {
    List<String> words = Words.of(text);
    int or =
        Math.max(words.lastIndexOf("or"), Collections.indexOfSubList(words, List.of("还", "是")));
    if (or < 1 || !asks()) {
      return false;
    }
    boolean opposites = word.matches("with|without|before|after") && words.contains(word);
    return opposites || words.get(or - 1).equals(word) || words.getLast().equals(word);
  }
}
