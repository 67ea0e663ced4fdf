package dev.antiphon.internal.call.core;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.Command;
import java.util.List;
import java.util.regex.Pattern;

/// An answer that is being made before its turn has ended, and what it assumes.
///
/// @param messages its prompt's, which end with the caller's words so far
record Preparation(Response response, List<Message> messages, boolean hangsUp) {
  /// A turn manager of the user's own may never say what became of it.
  static final long MAX_AGE_MILLIS = 30_000;

  /// A recogniser's final text often differs from its last partial in these alone.
  private static final Pattern CLOSING_MARKS = Pattern.compile("[.,!?。，！？]+(?=\\s|$)");

  Preparation thatHangsUp() {
    return new Preparation(response, messages, true);
  }

  /// Whether it is the answer to this request and these messages.
  boolean answers(Command.Respond request, List<Message> actual) {
    int last = messages.size() - 1;
    return request.equals(response.request())
        && actual.size() == messages.size()
        && actual.subList(0, last).equals(messages.subList(0, last))
        && actual.getLast() instanceof Message.User(String said)
        && messages.getLast() instanceof Message.User(String assumed)
        && words(said).equalsIgnoreCase(words(assumed));
  }

  private static String words(String text) {
    return CLOSING_MARKS.matcher(text).replaceAll("");
  }

  /// A stream that is cancelled reports no tokens, so they are taken to have four characters each.
  int tokens() {
    int chars =
        response.request().options().instructions().length()
            + messages.toString().length()
            + response.text().length();
    return response.tokens() > 0 ? response.tokens() : chars / 4;
  }
}
