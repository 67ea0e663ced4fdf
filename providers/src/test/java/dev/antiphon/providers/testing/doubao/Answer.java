package dev.antiphon.providers.testing.doubao;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/// What a scripted service says back. Its audio is a [Tones] tone: unless one is chosen, the
/// simulator's first answer is tone 1, its second tone 2, and so on.
public final class Answer {
  /// A Duplex function call.
  ///
  /// @param arguments JSON
  public record Call(String name, String arguments) {}

  static final int UNSET = -1;

  final String text;
  final int millis;
  int tone = UNSET;
  int pauseMillis = UNSET;
  Consumer<Session> atPause;
  List<Call> calls = List.of();
  Function<List<String>, Answer> afterCalls;

  private Answer(String text, int millis) {
    this.text = text;
    this.millis = millis;
  }

  /// Text, and `millis` of audio rounded up to a multiple of 20.
  public static Answer of(String text, int millis) {
    return new Answer(text, millis);
  }

  /// Duplex calls tools in one event, and gives `then` their results in the order of the calls.
  public static Answer calling(List<Call> calls, Function<List<String>, Answer> then) {
    var answer = new Answer("", 0);
    answer.calls = List.copyOf(calls);
    answer.afterCalls = then;
    return answer;
  }

  public Answer withTone(int tone) {
    Answer answer = copy();
    answer.tone = tone;
    return answer;
  }

  /// Stops after this much audio and stays unfinished, so that a barge-in is sure to find it
  /// active.
  public Answer heldAt(int millis) {
    return cutAt(millis, _ -> {});
  }

  /// Stops after this much audio and does something else, such as [Session#kill].
  public Answer cutAt(int millis, Consumer<Session> action) {
    Answer answer = copy();
    answer.pauseMillis = millis;
    answer.atPause = action;
    return answer;
  }

  private Answer copy() {
    var answer = new Answer(text, millis);
    answer.tone = tone;
    answer.pauseMillis = pauseMillis;
    answer.atPause = atPause;
    answer.calls = calls;
    answer.afterCalls = afterCalls;
    return answer;
  }
}
