package dev.antiphon.turn.internal.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.Tuning;
import dev.antiphon.turn.internal.replay.TurnReplay.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnReplayTest {
  private static final String AWKWARD = "say \"hi\"\\\r\nend\u2028\u001b[2J 你好 😀 \ud800";

  @TempDir Path folder;

  private static String fixture() throws IOException {
    return fixture("version-1.turns");
  }

  private static String fixture(String name) throws IOException {
    try (InputStream in = TurnReplayTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private TurnRecording read(String content) throws IOException {
    return TurnRecording.read(Files.writeString(folder.resolve("a.turns"), content));
  }

  private static List<String> lines(TurnReplay replay, Kind kind) {
    return replay.entries().stream()
        .filter(entry -> entry.kind() == kind)
        .map(entry -> entry.millis() + " " + entry.text())
        .toList();
  }

  /// Closing waits only briefly for the disk.
  private static TurnRecording readWhenWritten(Path file) throws Exception {
    long due = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (true) {
      try {
        return TurnRecording.read(file);
      } catch (IOException e) {
        if (System.nanoTime() > due) {
          throw e;
        }
        Thread.sleep(10);
      }
    }
  }

  private TurnManager open(String callId, Semaphore woken) {
    var context =
        new TurnContext() {
          @Override
          public String callId() {
            return callId;
          }

          @Override
          public void wake() {
            woken.release();
          }
        };
    return TurnCoordinator.builder()
        .endOfTurn(_ -> new Result(Status.INCOMPLETE, 0.875, 0, "a model"))
        .incompleteWait(Duration.ofMillis(1_234))
        .policy(TurnPolicy::hold)
        .recordTo(folder.resolve("turns"))
        .build()
        .open(context);
  }

  @Test
  void aLiveCallReplaysToTheSameDecisions() throws Exception {
    var woken = new Semaphore(0);
    var live = new ArrayList<TurnDecision>();
    try (TurnManager manager = open("call_1", woken)) {
      manager.send(new TurnEvent.SpeechStarted(0, 96), 96, live::add);
      manager.send(new TurnEvent.SpeechStopped(12_800, 256), 1_056, live::add);
      manager.send(new TurnEvent.Transcript(AWKWARD, true), 1_100, live::add);
      woken.acquire();
      manager.send(TurnEvent.TICK, 1_200, live::add);
      manager.send(TurnEvent.TICK, manager.deadlineMillis() + 3, live::add);
      manager.send(new TurnEvent.FinalTranscript(1, AWKWARD), 2_300, live::add);
    }
    Path file = folder.resolve("turns/call_1.turns");

    TurnRecording recording = readWhenWritten(file);
    TurnReplay replay = TurnReplay.of(recording);

    assertThat(replay.isIdentical()).isTrue();
    assertThat(recording.policy()).isEqualTo("hold");
    assertThat(recording.steps().stream().flatMap(step -> step.decisions().stream()))
        .containsExactlyElementsOf(live.stream().map(RecordedDecision::of).toList());
    assertThat(lines(replay, Kind.DECISION))
        .contains("2293 request_final 1: incomplete (a model: incomplete, 88%)")
        .noneMatch(line -> line.contains("\n") || line.contains("\u001b"));
    assertThat(recording.steps().getLast().decisions().getFirst().text()).isEqualTo(AWKWARD);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void aCallsNameStaysInTheFolderAndReplacesNoFile() throws Exception {
    open("../up", new Semaphore(0)).close();
    assertThat(readWhenWritten(folder.resolve("turns/___up.turns")).callId()).isEqualTo("../up");

    open("../up", new Semaphore(0)).close();
    assertThat(readWhenWritten(folder.resolve("turns/___up.2.turns")).complete()).isTrue();
  }

  @Test
  void aStuckDiskHoldsUpNoCallAndTheFileSaysWhatHappened() throws Exception {
    var disk = new CountDownLatch(1);
    Path file = folder.resolve("slow.turns");
    var recorder =
        new TurnRecorder(
            () -> {
              disk.await();
              return Files.newOutputStream(file);
            },
            "slow",
            Tuning.DEFAULTS,
            TurnPolicy.standard());

    for (int millis = 0; millis < 2 * TurnRecorder.CAPACITY; millis++) {
      recorder.record(millis, TurnEvent.TICK, List.of());
    }
    recorder.finish();
    disk.countDown();
    recorder.awaitWritten(Duration.ofSeconds(60));

    assertThat(TurnRecording.read(file).complete()).isFalse();
    assertThat(TurnRecording.read(file).steps()).hasSize(TurnRecorder.CAPACITY);
  }

  @Test
  void versionOneOpensAndReplaysHoweverAnEditorSavedIt() throws IOException {
    TurnRecording recording = read(fixture());
    TurnReplay replay = TurnReplay.of(recording);

    assertThat(lines(replay, Kind.REPLAYED)).isEmpty();
    assertThat(replay.isIdentical()).isTrue();
    assertThat(lines(replay, Kind.DECISION))
        .contains("2900 commit 2 \"for six\" continuing 1: complete (local: complete, 90%)");
    assertThat(read("\uFEFF" + fixture().replace("\n", "\r\n")).steps())
        .isEqualTo(recording.steps());
  }

  /// The first release's server wrote this file, with scripted providers.
  @Test
  void aReleasedServersRecordingOpensWhole() throws IOException {
    String written = fixture("version-1-served.turns");
    TurnRecording recording = read(written);

    assertThat(recording.complete()).isTrue();
    assertThat(recording.steps())
        .extracting(step -> "at " + step.millis() + " " + EventFormat.write(step.event()))
        .containsExactlyElementsOf(written.lines().filter(it -> it.startsWith("at ")).toList());
    assertThat(TurnReplay.of(recording).isIdentical()).isTrue();
  }

  @Test
  void everyEventIsWrittenAsVersionOneSpellsIt() throws IOException {
    assertThat(read(fixture()).steps())
        .extracting(step -> "at " + step.millis() + " " + EventFormat.write(step.event()))
        .containsExactlyElementsOf(fixture().lines().filter(it -> it.startsWith("at ")).toList());
  }

  @Test
  void anotherPolicyIsShownWhereItDivergesAndTriedAgainAfterwards() throws IOException {
    TurnReplay replay = TurnReplay.under(read(fixture()), TurnPolicy.hold());

    assertThat(replay.divergences()).containsExactly(6_200L, 9_900L);
    assertThat(lines(replay, Kind.REPLAYED))
        .containsExactly(
            "6200 request_final 3: ignore (jev: ignore, 90%)",
            "6200 resume 2: ignore (jev: ignore, 90%)",
            "9900 request_final 4: classifier_failed (IOException)",
            "9900 resume 3: classifier_failed (IOException)");
    assertThat(lines(replay, Kind.RECORDED)).contains("6200 yield 2: ignore (jev: ignore, 90%)");
  }

  @Test
  void aShorterWaitDivergesAtItsOwnDeadline() throws IOException {
    var brisk =
        new TurnPolicy() {
          @Override
          public long waitMillis(Result result, long configuredMillis) {
            return configuredMillis / 2;
          }

          @Override
          public Disposition dispose(InterruptionClassifier.Verdict verdict) {
            return TurnPolicy.standard().dispose(verdict);
          }
        };

    assertThat(TurnReplay.under(read(fixture()), brisk).divergences()).containsExactly(1_206L);
  }

  @Test
  void aRecordedDecisionThatTheEngineWouldNotMakeIsNoticed() throws IOException {
    TurnRecording edited = read(fixture().replace("do yield 1 continuation", "do yield 1 stop"));

    assertThat(TurnReplay.of(edited).divergences()).containsExactly(2_900L);
  }

  /// As if "stop talking" had been on no list then: now no classifier is asked, so every later
  /// answer in the file has the wrong number.
  @Test
  void aCallThatOtherRulesDecidedIsShownWholeAndComparedOnlyUntilTheyDiverge() throws IOException {
    TurnRecording old =
        read(fixture().replace("endpoint \"for six\"", "endpoint \"stop talking\""));
    TurnReplay replay = TurnReplay.of(old);

    assertThat(replay.divergences()).containsExactly(2_900L);
    assertThat(replay.reproduced()).isFalse();
    assertThat(lines(replay, Kind.DECISION).size() + lines(replay, Kind.RECORDED).size())
        .isEqualTo(old.steps().stream().mapToInt(step -> step.decisions().size()).sum());
  }

  @ParameterizedTest(name = "{3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      antiphon-turns 1        | RIFF                    | 1  | not a recording
      antiphon-turns 1        | antiphon-turns 3        | 1  | up to version 2, not 3
      pause_delay_ms 300      | pause_delay_ms -1       | 7  | pause_delay_ms must be from 0
      at 96 speech_started 0  | at 96 speech_begun 0    | 22 | expected an event
      at 96 speech_started 0  | at 96 speech_started x  | 22 | expected a whole number
      at 96 speech_started 0  | at 96 speech_started    | 22 | ends too soon
      at 1056 speech_stopped  | at 56 speech_stopped    | 24 | time goes back
      endpoint "book a table" | endpoint "book a table  | 25 | not closed
      endpoint "book a table" | endpoint "book a\\table" | 25 | expected an escape
      uncertain 0.9 0         | uncertain 9 0           | 26 | Confidence must be
      """)
  void aDamagedFileIsRefusedWithItsLine(String good, String bad, int line, String cause) {
    assertThatThrownBy(() -> read(fixture().replace(good, bad)))
        .isInstanceOf(TurnRecording.DamagedException.class)
        .hasMessageContainingAll("a.turns, line " + line + ": ", cause);
  }

  @Test
  void aFileCutAnywhereIsRefusedWithALine() throws IOException {
    String whole = fixture().strip();
    for (int length = 0; length < whole.length(); length += 7) {
      String cut = whole.substring(0, length);
      assertThatThrownBy(() -> read(cut))
          .hasMessageContaining("line " + Math.max(1, cut.lines().count()) + ": ");
    }
  }
}
