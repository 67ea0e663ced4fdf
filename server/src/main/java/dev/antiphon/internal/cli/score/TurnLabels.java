package dev.antiphon.internal.cli.score;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads where a recording's turns end, from the labels that Audacity exports: a line for each,
/// with its start and its end in seconds, and its name.
final class TurnLabels {
  private static final long MAX_BYTES = 1 << 20;

  private static final String SECONDS = "(\\d{1,6}(?:[.,]\\d*)?)";
  private static final Pattern LABEL = Pattern.compile(SECONDS + "\\s+" + SECONDS + "\\s+(\\S+)");

  /// A pause after which somebody else should speak.
  record TurnEnd(long fromMillis, long toMillis) {}

  private TurnLabels() {}

  /// In order. A pause that is labelled `hold` needs no label, and is passed over.
  static List<TurnEnd> read(Path file) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw new IOException(file + ": the file is over 1 MiB, which no labels are");
    }
    List<String> lines;
    try {
      lines = Files.readString(file).replace("\uFEFF", "").lines().toList();
    } catch (CharacterCodingException e) {
      throw new IOException(file + ": the labels must be saved as UTF-8", e);
    }
    var ends = new ArrayList<TurnEnd>();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      if (line.isEmpty() || line.startsWith("\\")) { // The latter holds a label's frequencies.
        continue;
      }
      Matcher label = LABEL.matcher(line);
      String name = label.matches() ? label.group(3).toLowerCase(Locale.ROOT) : "";
      if (name.equals("end")) {
        long from = millis(label.group(1));
        ends.add(new TurnEnd(from, Math.max(from, millis(label.group(2)))));
      } else if (!name.equals("hold")) {
        throw new IOException(
            "%s, line %d: expected a start and an end in seconds, and then \"end\" or \"hold\""
                .formatted(file, i + 1));
      }
    }
    if (ends.isEmpty()) {
      throw new IOException(file + ": no pause is labelled \"end\"");
    }
    ends.sort(Comparator.comparingLong(TurnEnd::fromMillis));
    return ends;
  }

  private static long millis(String seconds) {
    return Math.round(1000 * Double.parseDouble(seconds.replace(',', '.')));
  }
}
