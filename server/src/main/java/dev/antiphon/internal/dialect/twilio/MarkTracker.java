package dev.antiphon.internal.dialect.twilio;

import dev.antiphon.internal.call.Command;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Turns Twilio's marks into playback reports. Twilio echoes a `mark` message once it has played
/// the audio before it.
///
/// Every burst of audio has a mark, since any may prove to end a sentence. History counts whole
/// sentences or words, so only some of the echoes are worth waking the call for.
///
/// **Threads.** The writer adds and forgets marks, and the reader takes their echoes.
///
/// **When full.** The oldest mark is dropped. A later echo implies that it was played.
final class MarkTracker {
  private static final int CAPACITY = 256;

  /// Within a sentence: about every quarter of a second, which is less than most words take.
  private static final int REPORT_EVERY = 4;

  private record Mark(long number, String itemId, long millis) {}

  private final Deque<Mark> outstanding = new ArrayDeque<>();
  private final Deque<Mark> reportable = new ArrayDeque<>();
  private long lastNumber;

  /// Notes a mark that follows `millis` of an item's audio, and returns its name.
  synchronized long add(String itemId, long millis) {
    if (outstanding.size() == CAPACITY) {
      removeThrough(outstanding.getFirst().number());
    }
    outstanding.add(new Mark(++lastNumber, itemId, millis));
    if (lastNumber % REPORT_EVERY == 0) {
      reportLast();
    }
    return lastNumber;
  }

  /// Has the latest mark's echo reported, even if more audio follows.
  synchronized void reportLast() {
    Mark last = outstanding.peekLast();
    if (last != null && !last.equals(reportable.peekLast())) {
      reportable.add(last);
    }
  }

  /// Call it before a `clear`, since Twilio echoes cleared marks as if they had been played.
  synchronized void forget() {
    removeThrough(lastNumber);
  }

  /// Returns what the call should be told, if anything.
  synchronized Command.@Nullable ReportPlayback echoed(long number) {
    Mark first = outstanding.peekFirst();
    if (first == null || number < first.number() || number > lastNumber) {
      return null;
    }
    Mark mark = outstanding.stream().skip(number - first.number()).findFirst().orElseThrow();
    boolean worthReporting = removeThrough(number) || outstanding.isEmpty();
    return worthReporting ? new Command.ReportPlayback(mark.itemId(), mark.millis()) : null;
  }

  /// Drops the marks up to this one, and says whether any was to be reported.
  private boolean removeThrough(long number) {
    outstanding.removeIf(mark -> mark.number() <= number);
    if (outstanding.isEmpty()) {
      notifyAll();
    }
    return reportable.removeIf(mark -> mark.number() <= number);
  }

  /// Any thread: waits until all that was sent has been played, or for `timeout`.
  synchronized void awaitAll(Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!outstanding.isEmpty() && System.nanoTime() - deadline < 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }
}
