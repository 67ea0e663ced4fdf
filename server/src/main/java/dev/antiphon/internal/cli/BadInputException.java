package dev.antiphon.internal.cli;

import java.util.List;

/// Something that the user gave a command cannot be used. The message has one line a problem.
final class BadInputException extends RuntimeException {

  private BadInputException(List<String> problems) {
    super(String.join("\n", problems));
  }

  BadInputException(String problem) {
    super(problem);
  }

  static void throwIfAny(List<String> problems) {
    if (!problems.isEmpty()) {
      throw new BadInputException(problems);
    }
  }
}
