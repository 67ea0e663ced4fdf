package dev.antiphon.turns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.local.PiperSpeaker;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.testing.RoomAudio;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.internal.replay.TurnRecording;
import dev.antiphon.turns.LiveCaller.Protocol;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/// Prints the turn-taking figures, whose method is in the docs. It needs an idle machine, and runs
/// only with `-Dmeasure=turns`.
@EnabledIfSystemProperty(named = "measure", matches = "turns")
class TurnFiguresTest {
  private static final long CUT = Long.MIN_VALUE;
  private static final List<String> VOICES = List.of("ljspeech", "john", "cori");
  private static final int TAKES = 8;

  /// Until then, a quiet voice may be the room's.
  private static final int SETTLED_MILLIS = 2_000;

  private static final int JITTER_MILLIS = 100;
  private static final int JITTER_SEEDS = 100;
  private static final List<String> FINISHED =
      List.of(
          "What time is it?",
          "Please book a table for six.",
          "I would like to cancel my order.",
          "How much does it cost?",
          "Turn the lights off.",
          "Where is the nearest station?",
          "My parcel has not arrived.",
          "Can you speak French?",
          "I need a taxi to the airport.",
          "That is all for today.",
          "Is it going to rain?",
          "Send me the receipt.");
  private static final List<String> INTERRUPTIONS =
      List.of(
          "Stop.",
          "Stop, what time is it?",
          "Wait, that is wrong.",
          "No, I said Tuesday.",
          "Hold on a second.",
          "Sorry, how much was it?",
          "Actually, make it four.",
          "Can you say that again?",
          "I meant the other one.",
          "Forget it, call my sister.",
          "Shut up.",
          "Excuse me, is that today?");
  private static final List<String> AFTER_A_BACKCHANNEL =
      List.of("Yeah, but how much?", "Okay, send it to me.");

  private static final Script SCRIPT = new Script();
  private static final Map<String, PiperSpeaker> SPEAKERS = new HashMap<>();
  private static final Map<String, Stage> SCRIPTED = new TreeMap<>();
  @TempDir private static Path recordings;

  /// What a sound over the story should lead to.
  private enum Outcome {
    TALKS_ON,
    FALLS_SILENT,
    ANSWERS
  }

  @BeforeAll
  static void start() throws Exception {
    for (String voice : VOICES) {
      SPEAKERS.put(voice, PiperSpeaker.named(voice));
    }
    SCRIPTED.put("batch", new Stage(SCRIPT.batch(), recordings, _ -> Stage::respond));
    SCRIPTED.put("streaming", new Stage(SCRIPT.streaming(), recordings, _ -> Stage::respond));
    Sound warmUp = SCRIPT.learn(Sound.spoken("Wait, tell me the time."));
    for (Stage stage : SCRIPTED.values()) {
      Trials.run(
          List.of(Protocol.values()),
          (_, each) -> timeToSilence(stage, each, phaseMillis(0), warmUp));
    }
  }

  @AfterAll
  static void stop() throws Exception {
    SCRIPTED.values().forEach(Stage::close);
    for (PiperSpeaker speaker : SPEAKERS.values()) {
      speaker.close();
    }
  }

  @Test
  @Timeout(240)
  void outcomes() throws Exception {

    try (var stage =
        new Stage(LocalModels.speech().recognizer(), recordings, _ -> Stage::respond)) {
      heading(
          "Sound over a reply", "Right outcome", String.join(" | ", VOICES), "Heard in the misses");
      tally(stage, "Mm-hmm.", Outcome.TALKS_ON);
      tally(stage, "Uh-huh.", Outcome.TALKS_ON);
      tally(stage, "Stop.", Outcome.FALLS_SILENT);
      tally(stage, "Stop, what time is it?", Outcome.ANSWERS);
      tally(stage, "", Outcome.TALKS_ON);
    }
  }

  private static void tally(Stage stage, String words, Outcome right) throws Exception {
    var sounds = new ArrayList<Sound>();
    for (int i = 0; i < VOICES.size() * TAKES; i++) {
      sounds.add(
          words.isEmpty() ? Sound.burst(150 + 25 * i, i) : say(VOICES.get(i / TAKES), words));
    }
    List<Optional<String>> misses = Trials.run(sounds, (i, sound) -> miss(stage, i, sound, right));
    var held = new ArrayList<String>();
    for (int from = 0; from < misses.size(); from += TAKES) {
      held.add(
          Collections.frequency(misses.subList(from, from + TAKES), Optional.empty())
              + "/"
              + TAKES);
    }
    row(
        words.isEmpty() ? "(noise burst)" : words,
        right.name().toLowerCase(Locale.ROOT).replace('_', ' '),
        String.join(" | ", held),
        misses.stream().flatMap(Optional::stream).collect(Collectors.joining(", ")));
  }

  /// What the recogniser heard, if the outcome was wrong.
  private static Optional<String> miss(Stage stage, int index, Sound sound, Outcome right)
      throws Exception {
    try (var caller = stage.call(Protocol.STOCK)) {
      String story = caller.ask(Stage.TELL_STORY);
      caller.microphone.say(phaseMillis(index), sound);
      caller.microphone.finish(4_000); // Longer than any wait for the rest of a sentence.
      caller.client.awaitResponse();
      boolean stopped = !caller.client.events(LiveCaller.SPEECH_STARTED).isEmpty();
      boolean cut = stopped && caller.responses().getFirst().equals("cancelled");
      int started = caller.client.events("response.created").size() - 1;
      boolean held =
          switch (right) {
            case TALKS_ON ->
                !stopped && Arrays.equals(caller.client.audio(story), Stage.storyAudio());
            case FALLS_SILENT -> cut && started == 0;
            case ANSWERS -> cut && caller.responses().getLast().equals("completed");
          };
      return held ? Optional.empty() : Optional.of(heard(stage.hangUp(caller)));
    }
  }

  private static String heard(TurnRecording recording) {
    var finals = new ArrayList<String>();
    for (TurnRecording.Step step : recording.steps()) {
      if (step.event() instanceof TurnEvent.FinalTranscript(_, String text)) {
        finals.add('"' + text + '"');
      }
    }
    return finals.isEmpty() ? "(no speech)" : String.join(" + ", finals);
  }

  @Test
  void commit() throws Exception {
    List<Sound> sentences = inEveryVoice(FINISHED);
    heading("Last sample to commit", "Trials", "Median ms", "Most ms", "Over 600 ms");
    for (var stage : SCRIPTED.entrySet()) {
      List<Long> nanos =
          Trials.run(sentences, (i, each) -> timeToCommit(stage.getValue(), i, each));
      int[] whole = IntStream.range(0, nanos.size()).filter(i -> nanos.get(i) != CUT).toArray();
      times(
          stage.getKey(),
          IntStream.of(whole).mapToObj(sentences::get).toList(),
          IntStream.of(whole).mapToObj(nanos::get).toList(),
          600);
    }
  }

  /// [#CUT] if the voice paused after words that were a whole sentence too, which ended the turn.
  private static long timeToCommit(Stage stage, int index, Sound sentence) throws Exception {
    try (var caller = stage.call(Protocol.STOCK)) {
      long last = caller.microphone.say(phaseMillis(index), sentence).lastNanos();
      caller.client.await(LiveCaller.COMMITTED);
      Arrival commit =
          caller.arrivals().stream()
              .filter(arrival -> arrival.type().equals(LiveCaller.COMMITTED))
              .findFirst()
              .orElseThrow();
      caller.client.await("response.created");
      String first = caller.transcripts().getFirst();
      if (first.equals(sentence.words)) {
        return commit.nanos() - last;
      }
      assertThat(sentence.words).startsWith(first);
      System.out.printf(
          "| Not timed: \"%s\" ended after \"%s\"; its longest pause is %d ms |%n",
          sentence.words, first, sentence.longestPauseMillis());
      return CUT;
    }
  }

  @Test
  @Timeout(480)
  void silence() throws Exception {
    silence("First sample to silence", SETTLED_MILLIS, inEveryVoice(INTERRUPTIONS));
    silence("The same, as the call begins", 0, inEveryVoice(INTERRUPTIONS));
    silence(
        "The same, opening with a backchannel", SETTLED_MILLIS, inEveryVoice(AFTER_A_BACKCHANNEL));
    short[] person = Sound.resample(RoomAudio.recording("austen-0880"), RoomAudio.RATE, Sound.RATE);
    Sound softStart = SCRIPT.learn(new Sound("He was not an ill disposed young man.", person));
    silence(
        "The same, by a person with a soft start",
        SETTLED_MILLIS,
        Collections.nCopies(12, softStart));
  }

  private static void silence(String title, int quietMillis, List<Sound> sounds) throws Exception {
    heading(title, "Trials", "Median ms", "Most ms", "Over the target");
    for (Protocol protocol : Protocol.values()) {
      for (var stage : SCRIPTED.entrySet()) {
        List<Long> nanos =
            Trials.run(
                sounds,
                (i, each) ->
                    timeToSilence(stage.getValue(), protocol, quietMillis + phaseMillis(i), each));
        times(
            name(protocol) + ", " + stage.getKey(),
            sounds,
            nanos,
            protocol == Protocol.STOCK ? 600 : 400);
      }
    }
  }

  private static long timeToSilence(Stage stage, Protocol protocol, int afterMillis, Sound sound)
      throws Exception {
    try (var caller = stage.call(protocol)) {
      caller.ask(Stage.TELL_ENDLESS_STORY);
      long first = caller.microphone.say(afterMillis, sound).firstNanos();
      caller.client.await(LiveCaller.SPEECH_STARTED);
      return new ModelledSpeaker(caller.arrivals(), 0).lastSampleNanos() - first;
    }
  }

  @Test
  void jitter() throws Exception {
    heading("100 ms of jitter", "Start-up buffer", "Replies", "Underruns");
    for (Protocol protocol : Protocol.values()) {
      List<List<Arrival>> replies =
          Trials.run(Collections.nCopies(12, protocol), (_, each) -> hearStory(each));
      for (int startUpMillis : List.of(0, 120)) {
        int underruns = 0;
        int runs = replies.size() * JITTER_SEEDS;
        for (int seed = 0; seed < runs; seed++) {
          List<Arrival> delayed =
              Arrival.jittered(replies.get(seed % replies.size()), JITTER_MILLIS, seed);
          underruns += new ModelledSpeaker(delayed, startUpMillis).underruns();
        }
        row(name(protocol), startUpMillis + " ms", runs, underruns);
      }
    }
  }

  private static List<Arrival> hearStory(Protocol protocol) throws Exception {
    try (var caller = SCRIPTED.get("batch").call(protocol)) {
      String story = caller.ask(Stage.TELL_STORY);
      caller.client.awaitResponse();
      assertThat(caller.client.audio(story)).hasSameSizeAs(Stage.storyAudio());
      // Messages just before the first audio would hold it up, and so act as a buffer.
      return caller.arrivals().stream().dropWhile(each -> each.audioNanos() == 0).toList();
    }
  }

  /// Spreads the trials over the microphone's frames, the detector's windows and the pacer's
  /// bursts.
  private static int phaseMillis(int index) {
    return 300 + index * 37 % 160;
  }

  private static Sound say(String voice, String words) throws Exception {
    short[] spoken = SPEAKERS.get(voice).speak(words);
    return new Sound(words, Sound.resample(spoken, PiperSpeaker.RATE, Sound.RATE));
  }

  private static List<Sound> inEveryVoice(List<String> lines) throws Exception {
    var sounds = new ArrayList<Sound>();
    for (String voice : VOICES) {
      for (String words : lines) {
        sounds.add(SCRIPT.learn(say(voice, words)));
      }
    }
    return sounds;
  }

  private static String name(Protocol protocol) {
    return protocol == Protocol.STOCK ? "stock" : "`antiphon.v1`";
  }

  private static void times(String name, List<Sound> sounds, List<Long> nanos, int targetMillis) {
    List<Long> millis = nanos.stream().map(each -> Math.ceilDiv(each, 1_000_000)).toList();
    List<Long> sorted = millis.stream().sorted().toList();
    List<String> over =
        IntStream.range(0, millis.size())
            .filter(i -> millis.get(i) > targetMillis)
            .mapToObj(
                i ->
                    "%d (%s, \"%s\")"
                        .formatted(
                            millis.get(i),
                            VOICES.get(i * VOICES.size() / sounds.size()),
                            sounds.get(i).words))
            .toList();
    row(
        name,
        sorted.size(),
        sorted.get(sorted.size() / 2),
        sorted.getLast(),
        over.isEmpty() ? "none" : String.join(", ", over));
  }

  private static void heading(String... cells) {
    IO.println();
    row((Object[]) cells);
    IO.println("|---".repeat(String.join("|", cells).split("\\|", -1).length) + "|");
  }

  private static void row(Object... cells) {
    IO.println(
        Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
  }
}
