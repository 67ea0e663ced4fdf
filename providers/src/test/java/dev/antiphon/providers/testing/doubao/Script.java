package dev.antiphon.providers.testing.doubao;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;

/// What a test has told the simulator to say and to tolerate. Any thread may change it at any time.
final class Script {
  private static final Pattern WORD = Pattern.compile("\\s*(\\p{IsHan}|[^\\s\\p{IsHan}]+)|\\s+");

  final AtomicInteger utterances = new AtomicInteger();
  final AtomicInteger answers = new AtomicInteger();
  final Map<Service, Duration> idleLimits = new ConcurrentHashMap<>();
  final Set<String> withheldResources = ConcurrentHashMap.newKeySet();

  volatile Function<Heard, String> transcript = _ -> "hello there";
  volatile Function<String, Answer> reply = text -> Answer.of("You said: " + text, 400);
  volatile Function<String, Answer> translation = text -> Answer.of("Translated: " + text, 400);
  volatile Function<String, Answer> speech = text -> Answer.of(text, 20 * text.length());
  volatile Duration paceSlack = Duration.ofSeconds(5);
  volatile double replySpeed = Double.POSITIVE_INFINITY;
  volatile int endOfSpeechMillis;
  volatile int startsPerMinute = 60;
  volatile boolean recording = true;

  /// Words with the spaces before them, and Chinese characters, which join to give the text again.
  static List<String> words(String text) {
    return WORD.matcher(text).results().map(match -> match.group()).toList();
  }
}
