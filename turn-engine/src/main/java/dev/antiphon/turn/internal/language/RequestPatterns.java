package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Tells a question, a command or a wish from a statement of fact.
final class RequestPatterns {
  static final WordList.File LISTS = WordList.read("intents.txt");
  static final WordList CUES = LISTS.get("cue");
  private static final WordList LEADS = LISTS.get("lead");
  private static final WordList ORDERS = LISTS.get("order");

  private static final Pattern ASKS = Phrasings.get("asks");
  private static final Pattern WISHES = Phrasings.get("wishes");

  private RequestPatterns() {}

  /// The words after any "oh", "no" or "wait".
  static List<String> afterLead(List<String> words) {
    return LEADS.stripStart(words);
  }

  static boolean asks(List<String> words) {
    return ASKS.matcher(Words.join(words)).find()
        || English.isAuxiliary(new Clause(afterLead(words)).at(0));
  }

  /// Whether it begins with a command.
  static boolean orders(List<String> words) {
    var rest = new Clause(afterLead(words));
    return ORDERS.begins(rest.words())
        || Chinese.TRANSITIVE.begins(rest.words())
        || (English.isBaseForm(rest.at(0)) && !English.isPast(rest.at(0)));
  }

  static boolean wishes(List<String> words) {
    return WISHES.matcher(Words.join(words)).find();
  }
}
