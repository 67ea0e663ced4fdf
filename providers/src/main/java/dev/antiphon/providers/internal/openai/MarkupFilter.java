package dev.antiphon.providers.internal.openai;

import dev.antiphon.providers.internal.openai.TemplateMarkup.Kind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Removes [TemplateMarkup] from one streamed reply, wherever the stream is cut. For one thread.
@SuppressWarnings("JdkObsolete") // Only hitEnd tells whether more text could still match.
public final class MarkupFilter {
  /// More than any end of a block is long.
  private static final int MAX_END_CHARS = 80;

  private static final Pattern CUT_MARK = Pattern.compile("<[|｜]\\S*\\z");
  private static final List<TemplateMarkup> WITHOUT_TOOLS = TemplateMarkup.withCallsTo(List.of());

  /// Reasoning speaks of the user, where an answer speaks to them.
  private static final Pattern REASONING_OPENING =
      Pattern.compile(
          "\\s{0,9}(?:(?:Okay|Alright|Hmm), (?:so |let's see[,.] )?(?i:the) user\\b"
              + "|The user\\b|Thinking Process)|\\s{0,9}(?:(?:嗯|好的?|首先)，)?用户");

  /// What a reply begins with. A template may open the reasoning in the prompt, so that only its
  /// end is marked.
  public enum Beginning {
    ANSWER,
    /// All text is held back until reasoning has ended, or the reply has.
    REASONING,
    /// Judged by the first words.
    UNKNOWN
  }

  private final List<String> tools;
  private final StringBuilder ready = new StringBuilder();
  private @Nullable List<TemplateMarkup> forms;

  /// Text that is not yet known to be markup or not.
  private String held = "";

  private char previous = ' ';
  private @Nullable TemplateMarkup open;
  private Brackets brackets = new Brackets();
  private Beginning beginning;
  private boolean beganInReasoning;
  private boolean hadText;
  private boolean hadReasoning;
  private boolean hadToolCall;

  /// A filter that also knows calls to these tools by their names.
  public MarkupFilter(List<String> tools, Beginning beginning) {
    this.tools = tools;
    this.beginning = beginning;
  }

  /// A whole text without its markup.
  public static String strip(String text) {
    var filter = new MarkupFilter(List.of(), Beginning.REASONING);
    return filter.accept(text) + filter.rest();
  }

  /// The part of the text so far that is newly known to be for the listener.
  public String accept(String delta) {
    scan(held + delta, false);
    if (beginning == Beginning.UNKNOWN) {
      Matcher opening = REASONING_OPENING.matcher(ready);
      if (opening.lookingAt()) {
        beginning = Beginning.REASONING;
      } else if (!opening.hitEnd()) {
        beginning = Beginning.ANSWER;
      }
    }
    return beginning == Beginning.ANSWER ? take() : "";
  }

  /// Reasoning has come with a start of its own, or in a field. So what follows is the answer.
  public void noteMarkedReasoning() {
    if (!hadText) {
      beginning = Beginning.ANSWER;
    }
  }

  /// What was held back for markup that never came.
  public String rest() {
    scan(CUT_MARK.matcher(held).replaceFirst(""), true);
    return take();
  }

  public boolean isReasoning() {
    return open != null && open.kind() == Kind.REASONING;
  }

  /// Whether text is being held back in case it is reasoning.
  public boolean awaitsEndOfReasoning() {
    return beginning == Beginning.REASONING;
  }

  /// Whether reasoning ended that had no start, because the template put that in the prompt.
  public boolean beganInReasoning() {
    return beganInReasoning;
  }

  public boolean hadToolCall() {
    return hadToolCall;
  }

  private String take() {
    String text = ready.toString();
    ready.setLength(0);
    return text;
  }

  private void scan(String text, boolean last) {
    held = "";
    for (int at = 0; at < text.length(); ) {
      at = open == null ? read(text, at, last) : skip(open, text, at);
    }
  }

  /// Takes one character or one start of markup, and returns where to go on.
  private int read(String text, int at, boolean last) {
    if (mayStartMarkup(text, at)) {
      for (TemplateMarkup form : forms()) {
        Matcher start = form.start().matcher(text).region(at, text.length());
        boolean found = start.lookingAt();
        if (start.hitEnd() && !last) {
          held = text.substring(at);
          return text.length();
        }
        if (found) {
          previous = ' ';
          return begin(form, start);
        }
      }
    }
    previous = text.charAt(at);
    hadText |= !Character.isWhitespace(previous);
    ready.append(previous);
    return at + 1;
  }

  private boolean mayStartMarkup(String text, int at) {
    if (TemplateMarkup.FIRST_CHARS.indexOf(text.charAt(at)) >= 0) {
      return true;
    }
    return !tools.isEmpty()
        && !Character.isLetterOrDigit(previous)
        && (mayStart(TemplateMarkup.CALL_PREFIXES, text, at) || mayStart(tools, text, at));
  }

  private static boolean mayStart(List<String> words, String text, int at) {
    for (String word : words) {
      if (text.regionMatches(at, word, 0, Math.min(word.length(), text.length() - at))) {
        return true;
      }
    }
    return false;
  }

  private List<TemplateMarkup> forms() {
    if (forms == null) {
      forms = tools.isEmpty() ? WITHOUT_TOOLS : TemplateMarkup.withCallsTo(tools);
    }
    return forms;
  }

  private int begin(TemplateMarkup form, Matcher start) {
    switch (form.kind()) {
      case MARK -> {}
      case END_OF_REASONING -> {
        if (!hadReasoning) { // Otherwise it is a stray tag, and the text before it an answer.
          beganInReasoning = hadText || awaitsEndOfReasoning();
          hadToolCall = false; // It was only thought of.
          ready.setLength(0);
        }
        hadReasoning = true;
        beginning = Beginning.ANSWER;
      }
      case REASONING, OTHER_ROLE, TOOL_CALL -> {
        open = form;
        if (form.kind() == Kind.REASONING) {
          hadReasoning = true;
          noteMarkedReasoning();
        }
        hadToolCall |= form.kind() == Kind.TOOL_CALL;
        brackets = new Brackets();
        start.group().chars().forEach(c -> brackets.closeWith((char) c));
      }
    }
    return start.end();
  }

  /// Passes over the open block, and returns where to go on.
  private int skip(TemplateMarkup form, String text, int from) {
    if (form.end() == null) {
      for (int at = from; at < text.length(); at++) {
        if (brackets.closeWith(text.charAt(at))) {
          open = null;
          return at + 1;
        }
      }
      return text.length();
    }
    Matcher end = form.end().matcher(text);
    if (end.find(from)) {
      open = null;
      return end.end();
    }
    held = text.substring(Math.max(from, text.length() - MAX_END_CHARS));
    return text.length();
  }

  /// Follows the nesting of a call's arguments.
  private static final class Brackets {
    private int depth;
    private boolean quoted;
    private boolean escaped;
    private boolean hadArguments;

    /// Whether this character closes the outermost bracket. `[ARGS]` alone does not count.
    boolean closeWith(char next) {
      if (quoted) {
        quoted = escaped || next != '"';
        escaped = !escaped && next == '\\';
      } else if (next == '"') {
        quoted = true;
      } else if (next == '{' || next == '(' || next == '[') {
        hadArguments |= next != '[';
        depth++;
      } else if (next == '}' || next == ')' || next == ']') {
        return --depth == 0 && hadArguments;
      }
      return false;
    }
  }
}
