package dev.antiphon.turn.internal.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.turn.internal.core.Tunable;
import dev.antiphon.turn.internal.core.Tuning;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads one recording.
final class RecordingReader {
  private static final Map<String, Tunable> TUNABLES =
      Stream.of(Tunable.values()).collect(Collectors.toUnmodifiableMap(Tunable::key, it -> it));

  private final Path file;
  private final List<TurnRecording.Step> steps = new ArrayList<>();
  private String callId = "";
  private String policy = "standard";
  private Tuning tuning = Tuning.DEFAULTS;
  private @Nullable String closingWord;
  private int lineNumber;

  RecordingReader(Path file) {
    this.file = file;
  }

  TurnRecording read() throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes((int) TurnRecording.MAX_BYTES + 1);
    }
    try {
      if (bytes.length > TurnRecording.MAX_BYTES) {
        throw new IllegalArgumentException("the file is over 64 MiB, which no recording is");
      }
      Iterator<String> lines = new String(bytes, UTF_8).lines().iterator();
      lineNumber = 1;
      readVersion(lines.hasNext() ? lines.next() : "");
      while (lines.hasNext()) {
        lineNumber++;
        readLine(new RecordingLine(lines.next()));
      }
      if (closingWord == null) {
        throw new IllegalArgumentException(
            "the recording stops here with no \"end\" line: it was cut short, or its call goes on");
      }
    } catch (IllegalArgumentException e) {
      throw new TurnRecording.DamagedException(file, Math.max(1, lineNumber), e.getMessage());
    }
    return new TurnRecording(callId, policy, tuning, List.copyOf(steps), closingWord.equals("end"));
  }

  private static void readVersion(String line) {
    var in = new RecordingLine(line.startsWith("\uFEFF") ? line.substring(1) : line);
    if (!in.hasMore() || !in.word().equals(TurnRecording.MAGIC)) {
      throw new IllegalArgumentException(
          "this is not a recording of turns, which begins with \"" + TurnRecording.MAGIC + "\"");
    }
    long version = in.integer();
    if (version < 1 || version > TurnRecording.VERSION) {
      throw new IllegalArgumentException(
          "this release reads recordings up to version "
              + TurnRecording.VERSION
              + ", not "
              + version);
    }
  }

  private void readLine(RecordingLine in) {
    if (!in.hasMore()) {
      return;
    }
    String kind = in.word();
    if (closingWord != null) {
      throw RecordingLine.unexpected("nothing after \"" + closingWord + "\"", kind);
    }
    switch (kind) {
      case "call" -> callId = in.text();
      case "policy" -> policy = in.name();
      case "set" -> tuning = tuning.with(in.oneOf(TUNABLES), in.number());
      case "at" -> readEvent(in);
      case "do" -> readDecision(in);
      case "end", "overflow" -> closingWord = kind;
      default -> throw RecordingLine.unexpected("call, policy, set, at, do, end or overflow", kind);
    }
    in.end();
  }

  private void readEvent(RecordingLine in) {
    long millis = in.integer();
    if (millis < (steps.isEmpty() ? 0 : steps.getLast().millis())) {
      throw new IllegalArgumentException("time goes back to " + millis + " ms");
    }
    steps.add(new TurnRecording.Step(millis, EventFormat.read(in), new ArrayList<>()));
  }

  private void readDecision(RecordingLine in) {
    if (steps.isEmpty()) {
      throw new IllegalArgumentException("a decision comes before any event");
    }
    steps.getLast().decisions().add(RecordedDecision.read(in));
  }
}
