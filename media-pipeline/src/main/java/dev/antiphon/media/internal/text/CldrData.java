package dev.antiphon.media.internal.text;

import com.ibm.icu.impl.ICUData;
import com.ibm.icu.util.UResourceBundle;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// What the Unicode Common Locale Data Repository says about a language's full stops.
///
/// It is read from ICU's bundles. ICU's own sentence iterator cannot wait for text that is still to
/// come, and its date formatters take far longer to load.
///
/// @param abbreviations those after which a sentence goes on, without their last stop
/// @param months their full names
/// @param shortDates the short names of months and weekdays, without a stop
/// @param ordinalStop whether a day of the month is written with a stop, as in "12. Mai"
record CldrData(
    List<String> abbreviations, List<String> months, List<String> shortDates, boolean ordinalStop) {

  /// The languages for which CLDR has abbreviations.
  static final List<String> LANGUAGES = List.of("de", "en", "es", "fr", "it", "pt", "ru");

  static CldrData of(String language) {
    UResourceBundle breaks =
        UResourceBundle.getBundleInstance(ICUData.ICU_BRKITR_BASE_NAME, language);
    UResourceBundle calendar =
        at(
            UResourceBundle.getBundleInstance(ICUData.ICU_BASE_NAME, language),
            "calendar/gregorian");
    var shortDates = new ArrayList<>(words(calendar, "monthNames/format/abbreviated"));
    shortDates.addAll(words(calendar, "dayNames/format/abbreviated"));
    return new CldrData(
        words(breaks, "exceptions/SentenceBreak"),
        words(calendar, "monthNames/format/wide"),
        shortDates,
        at(calendar, "availableFormats/MMMd").getString().startsWith("d. "));
  }

  /// An entry of several words, such as "n. Chr.", gives each that has a stop.
  private static List<String> words(UResourceBundle bundle, String path) {
    return Stream.of(at(bundle, path).getStringArray())
        .flatMap(
            entry -> Stream.of(entry.split(" ")).filter(w -> w.equals(entry) || w.endsWith(".")))
        .map(word -> word.endsWith(".") ? word.substring(0, word.length() - 1) : word)
        .toList();
  }

  private static UResourceBundle at(UResourceBundle bundle, String path) {
    UResourceBundle found = bundle;
    for (String key : path.split("/", -1)) {
      found = found.get(key);
    }
    return found;
  }
}
