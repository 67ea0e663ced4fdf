package dev.antiphon.turn.internal.language;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// The long patterns, which `phrasings.txt` lists and explains.
final class Phrasings {
  private static final Map<String, List<String>> SECTIONS = WordList.sections("phrasings.txt");

  private Phrasings() {}

  static Pattern get(String name) {
    return Pattern.compile(String.join("", requireNonNull(SECTIONS.get(name), name)));
  }
}
