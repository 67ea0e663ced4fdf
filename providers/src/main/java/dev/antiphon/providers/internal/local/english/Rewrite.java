package dev.antiphon.providers.internal.local.english;

import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// One rule of text normalisation: what to look for, and what is said in its place.
record Rewrite(Pattern pattern, Function<MatchResult, String> spoken) {

  /// The words stand apart from their neighbours.
  static Rewrite say(String regex, Function<MatchResult, String> words) {
    return new Rewrite(Pattern.compile(regex), match -> " " + words.apply(match) + " ");
  }

  static Rewrite say(String regex, String words) {
    return say(regex, _ -> words);
  }

  /// The text runs on into its neighbours, for later rules to read.
  static Rewrite edit(String regex, Function<MatchResult, String> text) {
    return new Rewrite(Pattern.compile(regex), text);
  }

  String apply(String text) {
    return pattern.matcher(text).replaceAll(match -> Matcher.quoteReplacement(spoken.apply(match)));
  }
}
