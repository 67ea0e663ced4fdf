package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.internal.language.PhraseRules.Match;
import java.util.List;
import java.util.stream.Stream;

/// The backchannels, stops and farewells of one language that has no rules.
record ShortPhrases(
    String language, WordList backchannels, WordList stops, WordList farewells, WordList padding) {
  private static final WordList HOMOGRAPHS = Languages.LISTS.get("homograph");
  private static final ShortPhrases ANY = read("any", "any backchannel");
  private static final List<ShortPhrases> ALL =
      Stream.of("es", "fr", "de", "pt", "it", "ru", "ja", "ko", "hi", "ar")
          .map(language -> read(language, language + " padding"))
          .toList();

  private static ShortPhrases read(String language, String padding) {
    WordList.File lists = Languages.LISTS;
    return new ShortPhrases(
        language,
        lists.get(language + " backchannel"),
        lists.get(language + " stop"),
        lists.get(language + " farewell"),
        lists.get(padding));
  }

  /// For a language with no lists of its own, the few phrases that every language shares.
  static ShortPhrases of(String language) {
    return ALL.stream().filter(book -> book.language.equals(language)).findAny().orElse(ANY);
  }

  /// The books in which to look these words up. With no language that is all of them, since a word
  /// or two seldom show which it is.
  static Stream<ShortPhrases> toTry(String language, List<String> words) {
    if (language.isEmpty()) {
      return HOMOGRAPHS.isAll(words) ? Stream.empty() : ALL.stream();
    }
    return Stream.of(of(language));
  }

  /// Every stop is ambiguous, since no rule knows which of them also begin a sentence.
  Match match(List<String> words) {
    if (WordList.covers(words, listening())) {
      return occurs(words, backchannels, ANY.backchannels) ? Match.BACKCHANNEL : Match.NONE;
    }
    return WordList.covers(words, stopping()) ? Match.AMBIGUOUS_STOP : Match.NONE;
  }

  boolean isFarewell(List<String> words) {
    var lists = List.of(farewells, ANY.farewells, backchannels, ANY.backchannels, padding);
    return WordList.covers(words, lists) && occurs(words, farewells, ANY.farewells);
  }

  List<WordList> listening() {
    return List.of(backchannels, ANY.backchannels, padding);
  }

  List<WordList> stopping() {
    return List.of(backchannels, ANY.backchannels, padding, stops, ANY.stops);
  }

  private static boolean occurs(List<String> words, WordList own, WordList shared) {
    return own.occursIn(words) || shared.occursIn(words);
  }
}
