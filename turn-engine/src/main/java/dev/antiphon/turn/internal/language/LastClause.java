package dev.antiphon.turn.internal.language;

import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Finds an English clause that has got no further than its subject.
final class LastClause {
  private static final WordList PEOPLE = English.LISTS.get("person");
  private static final Pattern JOINT =
      Pattern.compile(
          "because|if|whether|but|although|unless|while|when|where|why|how|what|think|thought|that|like|sure|is|noticed|said|says|as|out|and|so|time|much|long|soon|believe|guess");

  private static final Pattern NEXT_ITEM = Phrasings.get("next item");
  private static final Pattern ASKS_OF_A_SUBJECT = Phrasings.get("asks of a subject");

  private LastClause() {}

  /// "... because my card", "I wonder whether the shop", "tell me when the next train".
  static boolean lacksVerb(Clause sentence) {
    if (sentence.matches(NEXT_ITEM) || sentence.matches(ASKS_OF_A_SUBJECT)) {
      return true;
    }
    int joint = sentence.lastIndex(JOINT.asMatchPredicate());
    Clause rest = sentence.from(joint + 1).withoutOpeners();
    if (joint < 0 || !opensAClause(sentence, joint)) {
      return false;
    }
    if (String.join(" ", rest.words())
        .matches("(maybe )?((some|any|every|no)(one|body|thing)|you guys)")) {
      return !sentence.at(joint).matches("but|and|like");
    }
    rest =
        rest.from(
            rest.at(0).matches("one|some|none|all|both|half|most") && rest.at(1).equals("of")
                ? 2
                : 0);
    return rest.size() > 1
        && rest.at(0).matches("the|my|your|our|their|his")
        && !hasFiniteVerb(rest)
        && !mayEndInVerb(rest);
  }

  private static boolean opensAClause(Clause sentence, int joint) {
    Clause lead = sentence.dropLast(sentence.size() - joint);
    return switch (sentence.at(joint)) {
      case "that" ->
          English.isForm(lead.last(), English.REPORTING)
              || lead.last().matches("is|was|sure|told|me|true")
              || lead.previous().matches("tell|told|remind");
      case "is" -> lead.last().matches("thing|point|trouble|happened");
      case "said", "says" -> !lead.last().equals("i");
      case "like" -> lead.last().equals("seems");
      case "as" -> lead.previous().equals("as") && lead.last().matches("long|soon");
      case "out" -> lead.last().matches("turn(s|ed)");
      case "but" -> lead.hasVerb() && !sentence.has("not", "anything", "everything");
      case "and" -> tellsAStory(lead) && PEOPLE.occursIn(sentence.from(joint).words());
      case "time" -> lead.last().equals("what");
      case "much", "long", "soon" -> lead.last().equals("how");
      case "so" -> lead.hasVerb();
      default -> joint > 0;
    };
  }

  private static boolean tellsAStory(Clause lead) {
    return lead.lastIndex(English::isPast) >= 0
        && !PEOPLE.occursIn(lead.words())
        && !lead.has("talked", "spoke", "called", "told", "asked", "emailed", "with");
  }

  /// A bare verb does not agree with a singular subject, so "the confirmation email" has none.
  private static boolean hasFiniteVerb(Clause phrase) {
    boolean compound =
        English.isBaseForm(phrase.last())
            && !English.isPast(phrase.last())
            && English.isNoun(phrase.previous())
            && !phrase.previous().matches(".*s|people|children|staff|police")
            && !phrase.last().matches("put|cut|cost|hit|set|reset|quit|hurt|shut|split|read|fit");
    return phrase.dropLast(compound ? 1 : 0).hasVerb();
  }

  /// A verb that the lists lack shows by its ending, or by an object after it.
  static boolean mayEndInVerb(Clause phrase) {
    boolean hasObject =
        IntStream.range(2, phrase.size())
            .anyMatch(
                i ->
                    (English.DETERMINERS.has(phrase.at(i)) || English.PRONOUNS.has(phrase.at(i)))
                        && !phrase.at(i).equals("one")
                        && !English.PREPOSITIONS.has(phrase.at(i - 1)));
    return hasObject || (phrase.size() > 2 && phrase.back(0).matches(".*(ate|i[sz]e|ify)s?|.*'s"));
  }
}
