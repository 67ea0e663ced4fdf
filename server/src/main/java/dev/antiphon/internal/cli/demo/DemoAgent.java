package dev.antiphon.internal.cli.demo;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import java.time.Clock;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.regex.Pattern;

/// Repeats what it heard, tells the time, talks at length on request and hangs up after a goodbye.
///
/// Every reply opens with a short sentence, since the first audio waits for that one alone. The
/// words are common ones, which a small voice says clearly.
public final class DemoAgent implements Agent {
  private static final Pattern GOODBYE =
      words("(good[ -]?bye|bye|hang up)( now| then| please| thanks| thank you)?\\W*$");
  private static final Pattern TIME =
      words("(what(['’]s| is)? the time|what time|(tell me|have|know) the time|time is it)\\b");
  private static final Pattern STORY =
      words(
          "(story|keep (on )?(talking|going)|talk (to me|for a|at length)|tell me (something|more)"
              + "|long answer|say something)\\b");
  private static final DateTimeFormatter CLOCK_FACE =
      DateTimeFormatter.ofPattern("h:mm", Locale.ENGLISH);
  private static final String LONG_STORY =
      """
      Here is a story. Speak at any time, and I will stop. \
      An old woman lived in a small house by the sea. \
      Every night she climbed the hill and lit a lamp for the ships. \
      One winter, a great storm broke the glass and put out the light. \
      Far out on the water, a little boat was looking for the way home. \
      So she stood in the rain and began to sing, as loud as she could. \
      The men in the boat heard her voice, and they sang back. \
      She called, and they answered, again and again, until the boat was safe. \
      The people of that town still sing the same song today. \
      And that is the end of my story.\
      """;

  private final Runnable hangUp;
  private final Clock clock;

  public DemoAgent(Runnable hangUp, Clock clock) {
    this.hangUp = hangUp;
    this.clock = clock;
  }

  @Override
  public boolean repliesEarly() {
    return true;
  }

  @Override
  public void respond(Prompt prompt, Reply reply) {
    String heard = sinceLastReply(prompt);
    if (GOODBYE.matcher(heard).find()) {
      reply.say("Goodbye. Thank you for trying the demo.");
      hangUp.run();
      return;
    }
    reply.say(answer(heard));
    if (prompt.messages().stream().noneMatch(Message.Assistant.class::isInstance)) {
      reply.say(" I am only a demo. Ask me for the time, or a story.");
    }
  }

  private String answer(String heard) {
    if (heard.isEmpty()) {
      return "Hello.";
    }
    if (TIME.matcher(heard).find()) {
      LocalTime now = LocalTime.now(clock);
      return "Sure. It is " + CLOCK_FACE.format(now) + " " + partOfDay(now.getHour()) + ".";
    }
    if (STORY.matcher(heard).find()) {
      return "Sure. " + LONG_STORY;
    }
    boolean open = Character.isLetterOrDigit(heard.codePointBefore(heard.length()));
    return "Okay. You said: " + heard + (open ? "." : "");
  }

  private static String partOfDay(int hour) {
    return hour < 12 ? "in the morning" : hour < 18 ? "in the afternoon" : "in the evening";
  }

  /// A caller who pauses leaves several messages.
  private static String sinceLastReply(Prompt prompt) {
    var parts = new ArrayDeque<String>();
    for (Message message : prompt.messages().reversed()) {
      if (message instanceof Message.Assistant) {
        break;
      }
      if (message instanceof Message.User(String text)) {
        parts.addFirst(text.strip());
      }
    }
    return String.join(" ", parts);
  }

  private static Pattern words(String regex) {
    return Pattern.compile("\\b" + regex, Pattern.CASE_INSENSITIVE);
  }
}
