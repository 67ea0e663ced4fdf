package dev.antiphon.providers.internal.doubao.dialogue;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Finds the name that instructions give their assistant. The service goes by `bot_name`, whatever
/// they say, and without one calls itself 豆包.
final class BotNames {
  private static final String NAME = "(\\p{Lu}[\\p{L}\\d-]*(?: \\p{Lu}[\\p{L}-]*)?)";
  private static final String NAME_END =
      "[\"”*]*(?=[,.;:!\\r\\n]|$| (?:(?:and|from|of|at|the)\\b|[(—–-]))";
  private static final String CHINESE_END = "[”」\"]?(?=[，。；！、,.;!\\r\\n]|$)";

  /// Instructions also quote questions, as in 你叫什么名字 and 你是否满意.
  private static final String CHINESE_START = " ?[“「\"]?(?!什么|[啥谁哪否不])";

  /// The surest first.
  private static final List<Pattern> INTRODUCTIONS =
      List.of(
          Pattern.compile(
              "(?i:your name is|you are called|(?:assistant|agent|bot) (?:named|called)) [\"“*]*"
                  + NAME
                  + NAME_END),
          Pattern.compile(
              "(?:你的名字[是叫]做?+|你名?叫做?+)" + CHINESE_START + "([\\p{L}\\d]{1,10})" + CHINESE_END),
          Pattern.compile("(?i:you are|you['’]re) [\"“*]*" + NAME + NAME_END),
          Pattern.compile(
              "你是" + CHINESE_START + "(?![一个位名])(\\p{IsHan}{2,4}|[A-Za-z]+)" + CHINESE_END));

  private static final Pattern HAN = Pattern.compile("\\p{IsHan}");

  private BotNames() {}

  /// That name, or else the word for an assistant.
  static String in(String instructions) {
    for (Pattern introduction : INTRODUCTIONS) {
      Matcher found = introduction.matcher(instructions);
      if (found.find() && found.group(1).length() <= DialogueConfig.MAX_NAME_CHARS) {
        return found.group(1);
      }
    }
    return instructions.isEmpty() || HAN.matcher(instructions).find() ? "助手" : "Assistant";
  }
}
