package dev.antiphon.providers.internal.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// One way in which chat templates mark what is not for the listener.
///
/// @param start is bounded in length, since text that may become it is held back
/// @param end null for a [Kind#MARK], and for a call that ends where its brackets close
record TemplateMarkup(Kind kind, Pattern start, @Nullable Pattern end) {
  enum Kind {
    /// Stands alone.
    MARK,
    /// Ends reasoning that the template began in the prompt.
    END_OF_REASONING,
    REASONING,
    TOOL_CALL,
    /// The model goes on to write the caller's or a tool's part.
    OTHER_ROLE
  }

  /// Every form but a call by name starts with one of these.
  static final String FIRST_CHARS = "<[{`◁";

  /// What models write before a call by name.
  static final List<String> CALL_PREFIXES =
      List.of("functions.", "functools", "default_api.", "print(default_api.");

  private static final String PREFIX = "(?:\\w{1,12}:|｜DSML｜)?";
  private static final String THINK =
      "(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|inner_monologue)";
  private static final String CALLS = "(?:tool_?calls|function_?calls)";
  private static final String CALL = "(?:tool_?call|function_?call|tool_use|tool_code)";
  private static final String RESULT = "(?:tool_response|tool_result|function_results)";
  private static final String ATTRIBUTES = "(?:\\s[^<>]{0,200})?>";
  private static final String ATTRIBUTE = "\\s{1,9}\\w{1,64}=";
  private static final String HEADER =
      "(?:<\\|(?:im_start|start|start_header_id)\\|>|<start_of_turn>)";
  private static final String THINK_END = "[<◁\\[]/" + PREFIX + THINK + "[>▷\\]]";
  private static final String BLANK = "\\s{0,40}";
  private static final String FENCE = "```(?:json|python|xml)?" + BLANK;
  private static final String NEVER = "(?!)";

  /// The first that matches counts.
  private static final List<TemplateMarkup> FIXED =
      List.of(
          block(
              Kind.REASONING,
              "<" + PREFIX + THINK + "(?:" + ATTRIBUTE + "[^<>]{0,200})?>|◁think▷|(?-i:\\[THINK])",
              THINK_END),
          block(Kind.REASONING, "<\\|channel\\|>analysis<\\|message\\|>", "<\\|end\\|>"),
          block(Kind.REASONING, "<\\|channel>", "<channel\\|>"),
          block(
              Kind.REASONING,
              "<\\|(?:start_thinking|begin_of_thought)\\|>",
              "<\\|(?:end_thinking|end_of_thought)\\|>"),
          new TemplateMarkup(Kind.END_OF_REASONING, pattern(THINK_END), null),
          element(Kind.TOOL_CALL, CALLS),
          element(Kind.TOOL_CALL, CALL),
          element(Kind.OTHER_ROLE, RESULT),
          block(Kind.TOOL_CALL, "<function(?:=|>|/|\\s{1,9}name=)", "</function>"),
          block(Kind.TOOL_CALL, "<" + PREFIX + "invoke\\s{1,9}name=", "</" + PREFIX + "invoke>"),
          block(
              Kind.TOOL_CALL,
              "<[|｜](?:tool[_▁]calls?(?:_section)?(?:[_▁](?:begin|start))?|python_tag|python_start"
                  + "|start_action|action_start|function_call)[|｜]?>|<start_function_call>"
                  + "|(?:<\\|channel\\|>\\w{1,12}|<\\|start\\|>assistant) to=",
              "<[|｜]\\w{0,20}(?:▁calls?▁)?(?:end|eom|eot)\\w{0,20}[|｜]>"
                  + "|<\\|call\\|>|<(?:\\|/)?tool_call\\|>|<end_function_call>"),
          block(Kind.TOOL_CALL, "\\[TOOL_REQUEST]", "\\[END_TOOL_REQUEST]"),
          block(Kind.TOOL_CALL, "```tool_(?:code|calls?)", "```"),
          bracketed("\\[TOOL_CALLS]"),
          block(
              Kind.OTHER_ROLE,
              HEADER + "(?:user|system|tool)|<[|｜]user[|｜]>|(?-i:\\[INST])",
              NEVER),
          // The form in which requests carry a system message, which a model may copy.
          block(Kind.OTHER_ROLE, "(?-i:\\[System: )", "]"),
          new TemplateMarkup(
              Kind.MARK,
              pattern(
                  HEADER
                      + "(?:assistant|model)|<\\|channel\\|>(?:final|commentary)"
                      + "|</?[|｜][^\\s<>]{1,40}>|<\\w{1,20}\\|>|\\[/INST]"
                      + "|</?(?:s|[be]os|pad|unk|im_end|answer|tools|(?:start|end)_of_turn|unused\\d{1,4})>"
                      + ("|</" + PREFIX + "(?:" + CALLS + "|" + CALL + "|function)>")),
              null));

  /// All forms, with those of a bare call to one of these tools.
  static List<TemplateMarkup> withCallsTo(List<String> tools) {
    String name =
        tools.isEmpty()
            ? NEVER
            : tools.stream().map(Pattern::quote).collect(Collectors.joining("|", "(?-i:", ")"));
    // Other JSON may be what a client asked for, so a name alone must be a tool's.
    String json =
        ("(?:\\[ )?\\{ (?:'id' : '[\\w-]{1,64}' , )?(?:'type' : 'function' , )?(?:'function' : \\{ )?"
                + "(?:'(?:name|function|tool|tool_name)' : '(?:NAME'|[\\w.-]{1,64}' , '(?:arguments|parameters)')"
                + "|'(?:tool_calls?|function_call)' :"
                + (tools.isEmpty() ? ")" : "|'arguments' : \\{)"))
            .replace(" ", BLANK)
            .replace("'", "[\"']")
            .replace("NAME", name);
    String call = json + "|\\[" + name + "\\(";
    var all = new ArrayList<>(FIXED);
    all.add(block(Kind.TOOL_CALL, FENCE + "(?:" + call + "|" + name + "\\()", "```"));
    String prefix =
        CALL_PREFIXES.stream().map(Pattern::quote).collect(Collectors.joining("|", "(?:", ")?"));
    String arguments = "(?:\\((?:[{)\"]|\\w{1,64} ?=)|\\s{0,2}\\{\")";
    all.add(bracketed(prefix + "(?:" + call + "|" + name + arguments + ")"));
    // Without arguments or an end, a tag is a placeholder, as in "Write to <email>".
    String element = "(?=" + ATTRIBUTE + "| ?/>|>" + BLANK + "[{<]|>[^<]{0,100}</)";
    all.add(block(Kind.TOOL_CALL, "<" + name + element, "</" + name + ">|/>"));
    return all;
  }

  private static TemplateMarkup element(Kind kind, String name) {
    return block(kind, "<" + PREFIX + name + ATTRIBUTES, "</" + PREFIX + name + ">");
  }

  private static TemplateMarkup block(Kind kind, String start, String end) {
    return new TemplateMarkup(kind, pattern(start), pattern(end));
  }

  private static TemplateMarkup bracketed(String start) {
    return new TemplateMarkup(Kind.TOOL_CALL, pattern(start), null);
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }
}
