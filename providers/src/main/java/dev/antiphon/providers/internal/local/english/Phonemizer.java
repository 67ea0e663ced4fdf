package dev.antiphon.providers.internal.local.english;

import java.io.IOException;
import java.lang.Character.UnicodeScript;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Turns text into clauses of phonemes. Many threads may use it at once.
public final class Phonemizer {
  /// A longer clause is cut before a joining word, so that its start is heard sooner.
  private static final int LONG_CLAUSE_WORDS = 10;

  /// A longer clause is cut even without one, which bounds the time and memory of a run.
  static final int MAX_CLAUSE_WORDS = 24;

  private static final int MIN_PART_WORDS = 4;
  private static final Set<String> JOINING_WORDS =
      Set.of(
          ("and but or so because which that when while where if unless until before after"
                  + " although with without")
              .split(" "));
  private static final Pattern QUESTION_WORD =
      Pattern.compile("(?:what|when|where|which|who|whose|why|how)(?:'.*)?");
  private static final Map<String, String> STRESSED_AT_THE_END =
      BritishIpa.table("that ðˈat  this ðˈɪs  on ˈɒn  in ˈɪn  there ðˈeə  can kˈan  will wˈɪl");
  private static final Pattern TOKEN =
      Pattern.compile("(?<word>[A-Za-z]++(?:'[A-Za-z]++){0,2})|[,.;:!?()—–]|--| - ");
  private static final Pattern STARTS_WITH_VOWEL = Pattern.compile("[ˈˌ]?[aɐɑɒɔeəɛɜiɪuʊʌ]");

  private final Pronouncer pronouncer;

  private record Word(String spelling, String ipa) {}

  /// @param dictionary pronunciations that come before the bundled ones
  /// @throws IOException if that file is unreadable or has a mistake
  public Phonemizer(@Nullable Path dictionary) throws IOException {
    pronouncer = new Pronouncer(dictionary == null ? new Dictionary("") : read(dictionary));
  }

  private static Dictionary read(Path file) throws IOException {
    try {
      return Dictionary.read(file);
    } catch (IOException e) {
      throw new IOException("The dictionary " + file + " cannot be used: " + e, e);
    }
  }

  /// False if most letters are not Latin. A few such letters are left out, as emoji are.
  public static boolean canRead(String text) {
    return text.codePoints()
            .filter(Character::isLetter)
            .map(letter -> UnicodeScript.of(letter) == UnicodeScript.LATIN ? 1 : -1)
            .sum()
        >= 0;
  }

  /// The text's clauses, each ending in the punctuation mark that sets its intonation.
  public List<String> clauses(String text) {
    var clauses = new ArrayList<String>();
    var words = new ArrayList<Word>();
    for (Matcher token = TOKEN.matcher(TextNormalizer.of(text)); token.find(); ) {
      String found = token.group();
      if (token.group("word") != null) {
        String spelling = found.toLowerCase(Locale.ROOT);
        pronouncer.pronounce(found).forEach(ipa -> words.add(new Word(spelling, ipa)));
      } else {
        addClauses(words, ",.;:!?".contains(found) ? found : ",", clauses);
        words.clear();
      }
    }
    addClauses(words, ".", clauses);
    return clauses;
  }

  private static void addClauses(List<Word> words, String mark, List<String> clauses) {
    // Such a question falls at its end, as a statement does.
    boolean falls =
        mark.equals("?")
            && !words.isEmpty()
            && QUESTION_WORD.matcher(words.getFirst().spelling).matches();
    String tune = falls ? "." : mark;
    for (List<Word> rest = words; !rest.isEmpty(); ) {
      int cut = firstCut(rest);
      clauses.add(join(rest.subList(0, cut)) + (cut == rest.size() ? tune : ","));
      rest = rest.subList(cut, rest.size());
    }
  }

  private static int firstCut(List<Word> words) {
    if (words.size() <= LONG_CLAUSE_WORDS) {
      return words.size();
    }
    int latest = Math.min(words.size() - MIN_PART_WORDS, MAX_CLAUSE_WORDS);
    return IntStream.rangeClosed(MIN_PART_WORDS, latest)
        .filter(i -> JOINING_WORDS.contains(words.get(i).spelling))
        .findFirst()
        .orElse(words.size() <= MAX_CLAUSE_WORDS ? words.size() : MAX_CLAUSE_WORDS / 2);
  }

  private static String join(List<Word> words) {
    var clause = new StringJoiner(" ");
    for (int i = 0; i < words.size() - 1; i++) {
      boolean vowelNext = STARTS_WITH_VOWEL.matcher(words.get(i + 1).ipa).lookingAt();
      clause.add(vowelNext ? beforeVowel(words.get(i)) : words.get(i).ipa);
    }
    Word last = words.getLast();
    String ipa = clause.add(STRESSED_AT_THE_END.getOrDefault(last.spelling, last.ipa)).toString();
    return ipa.contains("ˈ") ? ipa : ipa.replaceFirst("ˌ", "ˈ"); // Each clause has a main stress.
  }

  private static String beforeVowel(Word word) {
    return switch (word.spelling) {
      case "the" -> "ðɪ";
      case "to" -> "tʊ";
      default ->
          word.spelling.matches(".*re?") && word.ipa.matches(".*[əː]") ? word.ipa + "ɹ" : word.ipa;
    };
  }
}
