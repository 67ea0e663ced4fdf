package dev.antiphon.internal.cli.score;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Pairs each recording in a folder with the `.txt` file of the same name, which has its labels.
final class RecordingFolder {
  private static final int MAX_FILES = 20_000;
  private static final Pattern PASSED_OVER =
      Pattern.compile(
          "(?i)\\..*|(readme|licen[sc]e).*|thumbs\\.db|desktop\\.ini|.*\\.(md|csv|jsonl?|aup3)");

  private RecordingFolder() {}

  /// By name. A recording with no labels has an empty list.
  static Map<Path, List<TurnLabels.TurnEnd>> read(Path folder) throws IOException {
    List<Path> files = filesIn(folder);
    var labels = new HashMap<String, Path>();
    files.stream().filter(RecordingFolder::isText).forEach(file -> labels.put(stem(file), file));
    var recordings = new LinkedHashMap<Path, List<TurnLabels.TurnEnd>>();
    for (Path file : files) {
      if (!isText(file)) {
        Path own = labels.get(stem(file));
        recordings.put(file, own == null ? List.of() : TurnLabels.read(own));
      }
    }
    // Its recording would otherwise count as one long turn.
    recordings.keySet().forEach(file -> labels.remove(stem(file)));
    if (!labels.isEmpty()) {
      throw new IOException(
          Collections.min(labels.values()) + ": no recording has the name of these labels");
    }
    if (recordings.isEmpty()) {
      throw new IOException(folder + ": the folder holds no recording");
    }
    return recordings;
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      List<Path> files =
          all.filter(file -> !PASSED_OVER.matcher(name(file)).matches())
              .filter(Files::isRegularFile)
              .limit(MAX_FILES + 1)
              .sorted()
              .toList();
      if (files.size() > MAX_FILES) {
        throw new IOException(folder + ": the folder holds over 20,000 files");
      }
      return files;
    }
  }

  private static boolean isText(Path file) {
    return name(file).toLowerCase(Locale.ROOT).endsWith(".txt");
  }

  private static String stem(Path file) {
    return name(file).replaceFirst("\\.[^.]*$", "");
  }

  private static String name(Path file) {
    return file.getFileName().toString();
  }
}
