package dev.antiphon.turn.internal.language;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// A set of words and phrases, matched against the output of [Words].
final class WordList {
  private final Map<String, List<List<String>>> byFirstWord = new HashMap<>();
  private final Map<String, List<List<String>>> byLastWord = new HashMap<>();
  private final Set<String> singleWords = new HashSet<>();

  /// The lists of one resource file, by name.
  record File(Map<String, WordList> lists) {
    WordList get(String name) {
      return requireNonNull(lists.get(name), name);
    }
  }

  static File read(String resource) {
    var lists = new HashMap<String, WordList>();
    sections(resource).forEach((name, lines) -> lists.put(name, new WordList(lines)));
    return new File(lists);
  }

  private WordList(List<String> lines) {
    for (String entry : String.join(",", lines).split(",", -1)) {
      add(Words.of(entry));
    }
  }

  /// The lines under each `[name]` of a resource file, stripped, without comments and blank lines.
  static Map<String, List<String>> sections(String resource) {
    var sections = new HashMap<String, List<String>>();
    var section = new ArrayList<String>();
    for (String line : text(resource).lines().toList()) {
      if (line.startsWith("[")) {
        section = new ArrayList<>();
        sections.put(line.substring(1, line.indexOf(']')), section);
      } else if (!line.isBlank() && !line.startsWith("#")) {
        section.add(line.strip());
      }
    }
    return sections;
  }

  private static String text(String resource) {
    try (InputStream in = requireNonNull(WordList.class.getResourceAsStream(resource), resource)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void add(List<String> phrase) {
    byFirstWord.computeIfAbsent(phrase.getFirst(), _ -> new ArrayList<>()).add(phrase);
    byLastWord.computeIfAbsent(phrase.getLast(), _ -> new ArrayList<>()).add(phrase);
    if (phrase.size() == 1) {
      singleWords.add(phrase.getFirst());
    }
  }

  boolean has(String word) {
    return singleWords.contains(word);
  }

  /// The lengths of all entries that begin at `start`.
  private int[] lengthsAt(List<String> words, int start) {
    return byFirstWord.getOrDefault(words.get(start), List.of()).stream()
        .filter(phrase -> isAt(phrase, words, start))
        .mapToInt(List::size)
        .toArray();
  }

  /// The length of the longest entry that begins at `start`, or 0.
  int lengthAt(List<String> words, int start) {
    int longest = 0;
    if (start < words.size()) {
      for (List<String> phrase : byFirstWord.getOrDefault(words.get(start), List.of())) {
        longest = isAt(phrase, words, start) ? Math.max(longest, phrase.size()) : longest;
      }
    }
    return longest;
  }

  /// The length of the longest entry that the words end with, or 0.
  int lengthAtEnd(List<String> words) {
    int longest = 0;
    if (!words.isEmpty()) {
      for (List<String> phrase : byLastWord.getOrDefault(words.getLast(), List.of())) {
        if (isAt(phrase, words, words.size() - phrase.size())) {
          longest = Math.max(longest, phrase.size());
        }
      }
    }
    return longest;
  }

  boolean begins(List<String> words) {
    return lengthAt(words, 0) > 0;
  }

  boolean ends(List<String> words) {
    return lengthAtEnd(words) > 0;
  }

  boolean isAll(List<String> words) {
    return !words.isEmpty() && lengthAt(words, 0) == words.size();
  }

  /// Where the first entry begins, or -1.
  int indexIn(List<String> words) {
    for (int i = 0; i < words.size(); i++) {
      if (lengthAt(words, i) > 0) {
        return i;
      }
    }
    return -1;
  }

  boolean occursIn(List<String> words) {
    return indexIn(words) >= 0;
  }

  /// Whether an entry begins with these words, the last of which may be cut short.
  boolean hasEntryBeginning(List<String> words) {
    String cut = Words.join(words);
    Stream<List<String>> candidates =
        words.size() > 1
            ? byFirstWord.getOrDefault(words.getFirst(), List.of()).stream()
            : byFirstWord.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(cut))
                .flatMap(entry -> entry.getValue().stream());
    return candidates.anyMatch(phrase -> Words.join(phrase).startsWith(cut));
  }

  List<String> stripStart(List<String> words) {
    int start = 0;
    for (int length; (length = lengthAt(words, start)) > 0; ) {
      start += length;
    }
    return words.subList(start, words.size());
  }

  List<String> stripEnd(List<String> words) {
    int end = words.size();
    for (int length; (length = lengthAtEnd(words.subList(0, end))) > 0; ) {
      end -= length;
    }
    return words.subList(0, end);
  }

  /// Whether the words are a run of entries from the lists.
  static boolean covers(List<String> words, List<WordList> lists) {
    return covered(words, lists)[words.size()];
  }

  /// For each count of leading words, whether they are a run of entries from the lists.
  static boolean[] covered(List<String> words, List<WordList> lists) {
    var covered = new boolean[words.size() + 1];
    covered[0] = true;
    for (int start = 0; start < words.size(); start++) {
      if (covered[start]) {
        for (WordList list : lists) {
          for (int length : list.lengthsAt(words, start)) {
            covered[start + length] = true;
          }
        }
      }
    }
    return covered;
  }

  private static boolean isAt(List<String> phrase, List<String> words, int start) {
    int end = start + phrase.size();
    return start >= 0 && end <= words.size() && phrase.equals(words.subList(start, end));
  }
}
