package dev.antiphon.load;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Which cores the server and the driver run on.
///
/// @param serverPrefix goes before the server's command
record Cores(List<String> serverPrefix, String description) {
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final Pattern FIRST_AND_LAST = Pattern.compile(": (\\d+)(?:\\S*[-,](\\d+))?\\s*$");

  static Cores unpinned(String why) {
    return new Cores(List.of(), "NOT PINNED (" + why + "), so these are not figures for one core");
  }

  /// Moves this process to the last core that it may use, and keeps the first for the server.
  static Cores pin() throws InterruptedException {
    String self = String.valueOf(ProcessHandle.current().pid());
    try {
      Matcher allowed = FIRST_AND_LAST.matcher(Programs.run(LIMIT, "taskset", "-cp", self));
      if (!allowed.find() || allowed.group(2) == null) {
        return unpinned("there is only one core");
      }
      Programs.run(LIMIT, "taskset", "-acp", allowed.group(2), self);
      return new Cores(
          List.of("taskset", "-c", allowed.group(1)),
          "server on core %s, driver and simulators on core %s"
              .formatted(allowed.group(1), allowed.group(2)));
    } catch (IOException e) {
      return unpinned("it needs Linux's taskset: " + e.getMessage());
    }
  }
}
