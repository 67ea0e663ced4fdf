package dev.antiphon.providers.internal.local.english;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Rewrites American ARPAbet as espeak's British phonemes. The voice sounds American, but these are
/// what it was trained on, and it says them far more clearly.
final class BritishIpa {
  private static final Map<String, String> VOWELS =
      table("AA ɑː AE a AH ʌ AO ɔː AW aʊ AY aɪ EH ɛ ER ɜː EY eɪ IH ɪ IY iː OW əʊ OY ɔɪ UH ʊ UW uː");
  private static final Map<String, String> CONSONANTS =
      table(
          "B b CH tʃ D d DH ð F f G ɡ HH h JH dʒ K k L l M m N n NG ŋ P p R ɹ S s SH ʃ T t TH θ"
              + " V v W w Y j Z z ZH ʒ");
  private static final Map<String, String> BEFORE_SILENT_R =
      table("EH eə IH iə IY iə UH ʊə AY aɪə");

  /// Spellings whose American AA is the vowel of "lot", and whose AO is the vowel of "cloth".
  private static final Pattern LOT = Pattern.compile("o|(?:w|wh|qu)a[^r]");

  private static final Pattern CLOTH =
      Pattern.compile("o(?:ff|ft|ng|g|ss|st|th|n|rr|ra?n?ge)|wa[ns]");
  private static final Pattern WEAK_I_ENDING =
      Pattern.compile("(?:[td]ed|[cghsxz]es|age|ages|est|ess|et|it)$");

  private BritishIpa() {}

  static Map<String, String> table(String pairs) {
    String[] fields = pairs.strip().split("\\s+", -1);
    return IntStream.range(0, fields.length / 2)
        .boxed()
        .collect(Collectors.toUnmodifiableMap(i -> fields[2 * i], i -> fields[2 * i + 1]));
  }

  static boolean isPhone(String phone) {
    return CONSONANTS.containsKey(phone)
        || (phone.matches("..[012]") && VOWELS.containsKey(phone.substring(0, 2)));
  }

  /// @param word the lower-case spelling, which tells apart vowels that American English merges
  static String of(String word, List<String> phones) {
    var ipa = new StringBuilder();
    boolean pastPrimary = false;
    for (int i = 0; i < phones.size(); i++) {
      String phone = phones.get(i);
      if (!isVowel(phone)) {
        if (!phone.equals("R") || isVowel(at(phones, i + 1))) {
          ipa.append(CONSONANTS.get(phone));
        }
        continue;
      }
      if (phone.endsWith("1")) {
        ipa.append('ˈ');
        pastPrimary = true;
      } else if (phone.endsWith("2") && !pastPrimary) {
        ipa.append('ˌ');
      }
      ipa.append(vowel(word, phones, i));
      if (phone.startsWith("ER") && isVowel(at(phones, i + 1))) {
        ipa.append('ɹ');
      }
    }
    return word.endsWith("day") ? ipa.toString().replaceFirst("di$", "deɪ") : ipa.toString();
  }

  private static String vowel(String word, List<String> phones, int index) {
    String phone = phones.get(index);
    String name = phone.substring(0, 2);
    String plain = requireNonNull(VOWELS.get(name));
    if (at(phones, index + 1).equals("R") && !isVowel(at(phones, index + 2))) {
      return BEFORE_SILENT_R.getOrDefault(name, plain);
    }
    boolean lastVowel = phones.stream().skip(index + 1L).noneMatch(BritishIpa::isVowel);
    return switch (phone) {
      case "AH0" -> index == 0 ? "ɐ" : lastVowel && WEAK_I_ENDING.matcher(word).find() ? "ɪ" : "ə";
      case "ER0" -> "ə";
      case "IY0" -> lastVowel ? "i" : "ɪ";
      case "AA0", "AA1", "AA2" -> LOT.matcher(word).find() ? "ɒ" : plain;
      case "AO0", "AO1", "AO2" -> CLOTH.matcher(word).find() ? "ɒ" : plain;
      default -> plain;
    };
  }

  private static boolean isVowel(String phone) {
    return phone.length() == 3;
  }

  private static String at(List<String> phones, int index) {
    return index < phones.size() ? phones.get(index) : "";
  }
}
