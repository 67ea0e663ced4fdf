package dev.antiphon.media.testing;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/// Skips, visibly, a test whose program or data is missing.
public final class Prerequisites {
  private Prerequisites() {}

  /// The top of the checkout.
  public static Path root() {
    return Path.of(System.getProperty("antiphon.root", "..")).toAbsolutePath().normalize();
  }

  /// For something that `.ci/run` installs: under it, a skip is a failure.
  public static void require(boolean present, String what) {
    if (present) {
      return;
    }
    if (System.getenv("ANTIPHON_NO_SKIPS") != null) {
      fail(what + " is missing");
    }
    skip(what + " is missing");
  }

  /// A public recording or conformance file that is kept outside the project.
  public static Path outsideData(String name) {
    String folder = System.getenv().getOrDefault("ANTIPHON_TEST_DATA", "../shared/data");
    Path file = root().resolve(folder).resolve(name);
    if (!Files.exists(file)) {
      skip(name + " is not in ANTIPHON_TEST_DATA");
    }
    return file;
  }

  private static void skip(String reason) {
    System.err.println("SKIPPED: " + reason);
    abort(reason);
  }
}
