package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// English word classes and inflection. A word that is in no list is taken for a noun.
final class English {
  static final WordList.File LISTS = WordList.read("english.txt");
  static final WordList DETERMINERS = LISTS.get("determiner");
  static final WordList SUBJECTS = LISTS.get("subject");
  static final WordList PRONOUNS = LISTS.get("pronoun");
  static final WordList BE = LISTS.get("be");
  static final WordList MODALS = LISTS.get("modal");
  static final WordList HAVE = LISTS.get("have");
  static final WordList PREPOSITIONS = LISTS.get("preposition");
  static final WordList PARTICLES = LISTS.get("particle");
  static final WordList QUESTION_WORDS = LISTS.get("question word");
  static final WordList ADVERBS = LISTS.get("adverb");
  static final WordList ADJECTIVES = LISTS.get("adjective");
  static final WordList FILLERS = LISTS.get("filler");
  static final WordList OPENERS = LISTS.get("opener");
  static final WordList TRANSITIVE = LISTS.get("transitive");
  static final WordList REPORTING = LISTS.get("reporting verb");
  static final WordList MONTHS = LISTS.get("month");
  static final WordList DAYS = LISTS.get("day");
  private static final WordList VERBS = LISTS.get("verb");
  private static final WordList IRREGULAR_PASTS = LISTS.get("irregular past");

  private static final Set<String> CONJUNCTIONS =
      Set.of("and", "but", "or", "so", "because", "if", "whether", "unless", "although", "while");

  private English() {}

  static boolean isAuxiliary(String word) {
    return BE.has(word) || MODALS.has(word) || HAVE.has(word);
  }

  /// A subject with its auxiliary, such as "I'm" or "what's".
  static boolean isContraction(String word) {
    int apostrophe = word.indexOf('\'');
    if (apostrophe < 0 || word.endsWith("n't")) {
      return false;
    }
    String subject = word.substring(0, apostrophe);
    return PRONOUNS.has(subject) || QUESTION_WORDS.has(subject) || subject.equals("let");
  }

  /// A form of "be", whole or contracted.
  static boolean isCopula(String word) {
    return BE.has(word) || (isContraction(word) && word.matches("(?!let).*'(s|m|re)"));
  }

  static boolean isConjunction(String word) {
    return CONJUNCTIONS.contains(word);
  }

  static boolean isVerb(String word) {
    return IRREGULAR_PASTS.has(word) || isForm(word, VERBS) || isForm(word, TRANSITIVE);
  }

  static boolean isBaseForm(String word) {
    return VERBS.has(word) || TRANSITIVE.has(word);
  }

  static boolean isPast(String word) {
    return IRREGULAR_PASTS.has(word)
        || (word.length() > 4
            && word.endsWith("ed")
            && !word.endsWith("eed")
            && !NumberWords.isScale(word));
  }

  static boolean isNoun(String word) {
    return !word.isEmpty()
        && !isAuxiliary(word)
        && !isContraction(word)
        && !isConjunction(word)
        && !isVerb(word)
        && Stream.of(
                DETERMINERS,
                PRONOUNS,
                PREPOSITIONS,
                PARTICLES,
                QUESTION_WORDS,
                ADVERBS,
                ADJECTIVES,
                OPENERS)
            .noneMatch(list -> list.has(word));
  }

  static boolean isForm(String word, WordList verbs) {
    return stems(word).stream().anyMatch(verbs::has);
  }

  /// Whether a form of the verb and the word after it are one of the listed pairs.
  static boolean isPair(String verb, String next, WordList pairs) {
    return !verb.isEmpty()
        && stems(verb).stream().anyMatch(stem -> pairs.isAll(List.of(stem, next)));
  }

  /// The word, and each base form that it may be a regular inflection of.
  private static List<String> stems(String word) {
    for (String ending : List.of("ing", "ed", "es", "s")) {
      if (word.endsWith(ending) && word.length() > ending.length() + 1) {
        String stem = word.substring(0, word.length() - ending.length());
        String shorter = stem.substring(0, stem.length() - 1);
        if (ending.equals("s")) {
          return List.of(word, stem);
        }
        if (stem.endsWith("i")) {
          return List.of(word, shorter + "y", stem + "e");
        }
        boolean doubled = shorter.endsWith(stem.substring(shorter.length()));
        return List.of(word, stem, doubled ? shorter : stem + "e");
      }
    }
    return List.of(word);
  }
}
