package dev.antiphon.turn.internal.replay;

import static dev.antiphon.turn.internal.replay.RecordingLine.quote;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.internal.core.ClassifierAnswer;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Writes and reads a recording's events. Later releases read these files, so no word may change.
final class EventFormat {
  private static final long LONGEST_WAIT_MILLIS = 999_999_999;
  private static final Map<String, Boolean> HINTS = Map.of("endpoint", true, "partial", false);
  private static final Map<String, Status> STATUSES = byWord(Status.values());
  private static final Map<String, Label> LABELS = byWord(Label.values());

  private EventFormat() {}

  static String write(TurnEvent event) {
    return switch (event) {
      case TurnEvent.SpeechStarted(long sample, int ago) -> line("speech_started", sample, ago);
      case TurnEvent.SpeechStopped(long sample, int ago) -> line("speech_stopped", sample, ago);
      case TurnEvent.PauseScored(long sample, double ended) -> line("pause_scored", sample, ended);
      case TurnEvent.LanguageChosen(String language) -> line("language", quote(language));
      case TurnEvent.Transcript(String text, boolean endpoint) ->
          line("transcript", endpoint ? "endpoint" : "partial", quote(text));
      case TurnEvent.FinalTranscript(long id, String text) -> line("final", id, quote(text));
      case TurnEvent.TranscriptFailed(long id) -> line("final_failed", id);
      case TurnEvent.InputsWithdrawn _ -> "inputs_withdrawn";
      case TurnEvent.ResponseStarted(long id) -> line("response_started", id);
      case TurnEvent.PlaybackProgress(long id, String heard, String playing) ->
          line("playback", id, quote(heard), quote(playing));
      case TurnEvent.ResponseEnded(long id) -> line("response_ended", id);
      case TurnEvent.ResponseYielded(long id) -> line("response_yielded", id);
      case ClassifierAnswer.EndOfTurn(long token, Result it) ->
          line(
              "end_of_turn",
              token,
              word(it.status()),
              it.confidence(),
              Math.min(it.waitMillis(), LONGEST_WAIT_MILLIS),
              quote(it.source()));
      case ClassifierAnswer.Interruption(long token, Verdict it) ->
          line("interruption", token, word(it.label()), it.confidence(), quote(it.source()));
      case ClassifierAnswer.Failed(long token, String why) ->
          line("classifier_failed", token, quote(why));
      default -> "tick"; // To the core, an event that it does not know only moves time.
    };
  }

  static TurnEvent read(RecordingLine in) {
    String name = in.word();
    return switch (name) {
      case "tick" -> TurnEvent.TICK;
      case "speech_started" -> new TurnEvent.SpeechStarted(in.integer(), (int) in.integer());
      case "speech_stopped" -> new TurnEvent.SpeechStopped(in.integer(), (int) in.integer());
      case "pause_scored" -> new TurnEvent.PauseScored(in.integer(), in.number());
      case "language" -> new TurnEvent.LanguageChosen(in.text());
      case "transcript" -> {
        boolean endpoint = in.oneOf(HINTS);
        yield new TurnEvent.Transcript(in.text(), endpoint);
      }
      case "final" -> new TurnEvent.FinalTranscript(in.integer(), in.text());
      case "final_failed" -> new TurnEvent.TranscriptFailed(in.integer());
      case "inputs_withdrawn" -> new TurnEvent.InputsWithdrawn();
      case "response_started" -> new TurnEvent.ResponseStarted(in.integer());
      case "playback" -> new TurnEvent.PlaybackProgress(in.integer(), in.text(), in.text());
      case "response_ended" -> new TurnEvent.ResponseEnded(in.integer());
      case "response_yielded" -> new TurnEvent.ResponseYielded(in.integer());
      case "end_of_turn" ->
          new ClassifierAnswer.EndOfTurn(
              in.integer(), new Result(in.oneOf(STATUSES), in.number(), in.integer(), in.text()));
      case "interruption" ->
          new ClassifierAnswer.Interruption(
              in.integer(), new Verdict(in.oneOf(LABELS), in.number(), in.text()));
      case "classifier_failed" -> new ClassifierAnswer.Failed(in.integer(), in.text());
      default -> throw RecordingLine.unexpected("an event", name);
    };
  }

  private static String line(Object... fields) {
    return Stream.of(fields).map(String::valueOf).collect(Collectors.joining(" "));
  }

  /// Both enums are public API, so their constants keep their names.
  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static <T extends Enum<T>> Map<String, T> byWord(T[] constants) {
    return Stream.of(constants).collect(Collectors.toMap(EventFormat::word, it -> it));
  }
}
