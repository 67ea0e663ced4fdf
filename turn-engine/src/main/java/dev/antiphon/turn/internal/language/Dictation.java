package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Judges a number, a date of birth, a spelling or an e-mail address that the user is reading out.
final class Dictation {
  /// A kind of number: the words that announce it, and whether given digits are a whole one.
  private record NumberKind(Pattern name, Predicate<String> isWhole) {
    NumberKind(String name, Predicate<String> isWhole) {
      this(Pattern.compile(name), isWhole);
    }
  }

  private static final List<NumberKind> KINDS =
      List.of(
          new NumberKind("ending (in|with)|ends (in|with)|尾号|extension|分机", atLeast(3)),
          new NumberKind("security code|cvv|cvc|安全码", atLeast(3)),
          new NumberKind("\\bpin\\b|取件码", atLeast(4)),
          new NumberKind("\\bzip\\b|post(al)? ?code", atLeast(5)),
          new NumberKind(
              "(verification|one time|one-time|access|the|sms) code|passcode|验证码",
              digits -> digits.length() == 4 || digits.length() >= 6),
          new NumberKind("social security|routing number", atLeast(9)),
          new NumberKind("身份证", atLeast(18)),
          new NumberKind(
              "(?<!gift |loyalty |library )card number|(credit|debit) card is|(?<!会员)卡号",
              digits -> digits.length() >= (digits.matches("3[47].*") ? 15 : 16)),
          new NumberKind("tracking number|快递单号|运单号", atLeast(10)),
          new NumberKind(
              "(account|order|reference|confirmation|booking|policy|member|membership|customer|serial"
                  + "|case|ticket|invoice|claim|passport|licen[cs]e|card) (number|code|id|reference)"
                  + "|邮编|邮政编码|密码|单号|账号|帐号|编号|卡号|会员号|学号|证件号|护照号",
              atLeast(6)),
          new NumberKind(
              "(phone|mobile|cell|contact|callback|fax|my|his|her|your|new|best|good|what|which) number"
                  + "|(phone|mobile|cell|number) is|area code|reach (me|you)|\\bdial\\b"
                  + "|手机|电话|号码|联系方式|拨打",
              Dictation::isWholePhoneNumber));

  private static final Pattern STATED_LENGTH =
      Pattern.compile(
          "last \\w+ (digits|numbers|of|are|is)|\\w+[ -]digit|[后末前][\\d三四五六八]位"
              + "|([\\d四六八]|十[一六八])位(数|的|验证|密码)");
  private static final Pattern SERVICE_NUMBER =
      Pattern.compile("911|999|11[0249]|12[02]|[2-8]11|100(86|10|00)|12[13]\\d\\d|95\\d{3}");
  private static final Pattern COUNTING =
      Pattern.compile("how many|how much|what time|几[位个张点]|多少[钱个]");
  private static final Set<String> WITHIN_A_NUMBER =
      Set.of("oh", "double", "triple", "dash", "hyphen", "um", "uh", "呃", "嗯", "杠");

  private static final Pattern ASKS_EMAIL =
      Pattern.compile("(your|what|which) e-?mail|e-?mail address|邮箱");
  private static final Pattern GIVES_EMAIL =
      Pattern.compile(
          "e-?mail (address )?is (?!not|at |still|the |in )|e-?mail address,|邮箱(地址)?[是为]");
  private static final Pattern WITHIN_EMAIL =
      Pattern.compile("@|\\b(at|dot|underscore)\\b|艾特|点|[a-z]\\.[a-z]");
  private static final Pattern EMAIL_END =
      Pattern.compile("(\\.|dot |点 ?)(com|org|net|edu|gov|info|(?!co\\W*$)[a-z]{2})\\b");
  private static final Pattern NO_ADDRESS =
      Pattern.compile(
          "\\b(no|not|yes|yeah|sure|same|one|i|you|why|what|skip|use|wrong|correct)\\b|n't|[不没对用吗么啥多]");
  private static final Pattern SPELLING = Pattern.compile("\\bspel[lt]|拼");
  private static final Pattern CODE_WORD =
      Pattern.compile(
          "(?<![\\w'])([a-z]) (?:as in( \\w+)?|(?:as )?for \\1\\w+|(?<!i )like \\1\\w+)");
  private static final int SHORTEST_SPELLING = 4;

  /// How many words may stand between a number and the words that announce it.
  private static final int LONGEST_GAP = 8;

  /// How many words may stand before a number that answers a question.
  private static final int LONGEST_LEAD = 5;

  private Dictation() {}

  /// Whether what is being dictated is whole, or nothing if the text does not end in dictation.
  static Optional<Boolean> isWhole(String text, List<String> words, AssistantPrompt prompt) {
    return email(Words.plain(text), words, prompt)
        .or(() -> BirthDates.isWhole(words, prompt))
        .or(() -> codeWords(words, prompt))
        .or(() -> symbols(withoutCodeWords(words), prompt));
  }

  /// "K as in king" leaves room for more, unless it completes a name or a code of known length.
  private static Optional<Boolean> codeWords(List<String> words, AssistantPrompt prompt) {
    List<String> bare = withoutCodeWords(words);
    boolean firstLetter = bare.size() == 1 && prompt.contains(SPELLING);
    if (bare.isEmpty()
        || !isLetter(bare.getLast())
        || (isLetter(words.getLast()) && !firstLetter)) {
      return Optional.empty();
    }
    int start = new Clause(bare).lastIndex(word -> !isSymbol(word)) + 1;
    List<String> run = bare.subList(start, bare.size());
    return Optional.of(
        run.stream().anyMatch(NumberWords::isNumber)
            ? symbols(bare, prompt).orElse(true)
            : bare.subList(0, start).contains(String.join("", run)));
  }

  private static List<String> withoutCodeWords(List<String> words) {
    return Words.of(CODE_WORD.matcher(String.join(" ", words)).replaceAll("$1"));
  }

  private static Optional<Boolean> email(String text, List<String> words, AssistantPrompt prompt) {
    Matcher given = GIVES_EMAIL.matcher(text);
    boolean announced = given.find();
    if (!announced && !text.contains("@") && !(prompt.asks() && prompt.contains(ASKS_EMAIL))) {
      return Optional.empty();
    }
    String address = announced ? text.substring(given.end()) : text;
    if (EMAIL_END.matcher(address).find()) {
      return Optional.empty();
    }
    boolean bareName =
        !NO_ADDRESS.matcher(address).find()
            && !Words.isChinese(words.getLast())
            && !English.isVerb(words.getLast());
    return bareName || WITHIN_EMAIL.matcher(address).find() ? Optional.of(false) : Optional.empty();
  }

  private static Optional<Boolean> symbols(List<String> words, AssistantPrompt prompt) {
    int start = words.size();
    while (start > 0 && isSymbol(words.get(start - 1))) {
      start--;
    }
    List<String> run = words.subList(start, words.size());
    if (run.isEmpty()) {
      return Optional.empty();
    }
    List<String> before = words.subList(0, start);
    // Among digits, an "o" is a zero.
    boolean spelled =
        run.stream().noneMatch(word -> NumberWords.isNumber(word) || word.equals("oh"));
    String digits = spelled ? "" : NumberWords.digits(run);
    String letters =
        run.stream()
            .filter(word -> isLetter(word) && (spelled || !word.equals("o")))
            .collect(Collectors.joining());
    if (run.size() == 1 && start > 0 && (digits.isEmpty() || run.contains("one"))) {
      return Optional.empty();
    }
    if (WITHIN_A_NUMBER.contains(run.getLast()) && !run.getLast().equals("oh") && run.size() > 1) {
      return digits.isEmpty() ? Optional.empty() : Optional.of(false);
    }
    if (spelled && letters.length() < 2) {
      return Optional.empty();
    }
    String said = Words.join(before.subList(Math.max(0, start - LONGEST_GAP), start));
    String symbols = digits + letters;
    boolean answers =
        prompt.asks() && !prompt.contains(COUNTING) && Words.englishLength(before) <= LONGEST_LEAD;
    return byLength(said, symbols)
        .or(() -> answers ? byLength(prompt.text(), symbols) : Optional.empty())
        .or(() -> isAnnounced(before, run) ? byKind(said, symbols) : Optional.empty())
        .or(() -> answers ? byKind(prompt.text(), symbols) : Optional.empty())
        .or(
            () ->
                digits.isEmpty() ? spelling(letters, before, prompt) : unnamed(run, said, prompt));
  }

  /// Whether the number follows its name, as against "my phone is ten" or 手机调到五十.
  private static boolean isAnnounced(List<String> before, List<String> run) {
    return run.size() > 2
        || NumberWords.digits(run).length() > 2
        || Words.join(before).matches(".*((number|code|pin|zip) is|[号码][是为]?)");
  }

  private static Optional<Boolean> byLength(String context, String symbols) {
    Matcher stated = STATED_LENGTH.matcher(context);
    if (!stated.find()) {
      return Optional.empty();
    }
    String length = NumberWords.digits(Words.of(stated.group()));
    return length.isEmpty() || length.length() > 2
        ? Optional.empty()
        : Optional.of(symbols.length() >= Integer.parseInt(length));
  }

  private static Optional<Boolean> byKind(String context, String symbols) {
    return KINDS.stream()
        .filter(kind -> kind.name().matcher(context).find())
        .findFirst()
        .map(kind -> kind.isWhole().test(symbols));
  }

  /// Digits said one by one, with nothing to say what they are, are most often a phone number.
  private static Optional<Boolean> unnamed(List<String> run, String said, AssistantPrompt prompt) {
    String digits = NumberWords.digits(run);
    boolean oneByOne = run.size() >= 3 && digits.length() <= run.size();
    boolean grouped = run.size() >= 2 && digits.length() >= 6;
    boolean dialled =
        said.isEmpty()
            ? !prompt.asks()
            : said.matches(".*(\\b(call|text|ring)( me| him| her| us| back)*( at| on)?|打给?)");
    return dialled && (oneByOne || grouped) && run.stream().noneMatch(NumberWords::isScale)
        ? Optional.of(isWholePhoneNumber(digits))
        : Optional.empty();
  }

  private static Optional<Boolean> spelling(
      String letters, List<String> before, AssistantPrompt prompt) {
    if (before.contains(letters)) {
      return Optional.of(true);
    }
    if (before.stream().anyMatch(word -> word.startsWith(letters))) {
      return Optional.of(false);
    }
    return prompt.contains(SPELLING) || SPELLING.matcher(Words.join(before)).find()
        ? Optional.of(letters.length() >= SHORTEST_SPELLING)
        : Optional.empty();
  }

  /// Ten digits, or eleven after a trunk prefix and in a Chinese mobile number.
  private static boolean isWholePhoneNumber(String digits) {
    return SERVICE_NUMBER.matcher(digits).matches()
        || digits.length() >= (digits.matches("(1|0[127]).*") ? 11 : 10);
  }

  private static Predicate<String> atLeast(int length) {
    return digits -> digits.length() >= length;
  }

  private static boolean isSymbol(String word) {
    return NumberWords.isNumber(word) || isLetter(word) || WITHIN_A_NUMBER.contains(word);
  }

  private static boolean isLetter(String word) {
    return word.length() == 1 && word.charAt(0) >= 'a' && word.charAt(0) <= 'z';
  }
}
