package dev.antiphon.turn.internal.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.BuiltInPolicy;
import dev.antiphon.turn.internal.core.Tunable;
import dev.antiphon.turn.internal.core.Tuning;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;

/// Writes one call's recording.
///
/// **Threads.** The call's thread calls every method, and waits only in [#awaitWritten]. A virtual
/// thread opens the file, formats the lines and writes them.
///
/// **When full.** Recording stops for good, since events after a gap could not be replayed, and the
/// file ends with `overflow`.
public final class TurnRecorder {
  private static final System.Logger LOG = System.getLogger(TurnRecorder.class.getName());
  static final int CAPACITY = 4_096;

  private sealed interface Entry {}

  private record Step(long millis, TurnEvent event, List<TurnDecision> decisions)
      implements Entry {}

  private record ClosingLine(String word) implements Entry {}

  /// One slot is kept for the closing line.
  private final BlockingQueue<Entry> queue = new ArrayBlockingQueue<>(CAPACITY + 1);

  private final Thread writer;
  private boolean finished;
  private long lastMillis;

  TurnRecorder(Callable<OutputStream> file, String callId, Tuning tuning, TurnPolicy policy) {
    Runnable work =
        () -> {
          try (var out = new BufferedOutputStream(file.call())) {
            write(out, header(callId, tuning, policy));
          } catch (Exception e) {
            LOG.log(System.Logger.Level.WARNING, () -> callId + ": turns are not recorded: " + e);
          }
        };
    writer = Thread.ofVirtual().name("turn-recorder").start(work);
  }

  public static TurnRecorder start(Path folder, String callId, Tuning tuning, TurnPolicy policy) {
    return new TurnRecorder(() -> PrivateFiles.create(folder, callId), callId, tuning, policy);
  }

  public void record(long millis, TurnEvent event, List<TurnDecision> decisions) {
    lastMillis = Math.max(lastMillis, millis);
    if (queue.size() >= CAPACITY) {
      finish("overflow");
    } else if (!finished) {
      queue.add(new Step(lastMillis, event, List.copyOf(decisions)));
    }
  }

  public void finish() {
    finish("end");
  }

  private void finish(String word) {
    if (!finished) {
      finished = true;
      queue.add(new ClosingLine(word));
    }
  }

  /// Waits for the writer. If the disk is slower than that, the writer finishes by itself.
  public void awaitWritten(Duration longest) throws InterruptedException {
    writer.join(longest);
  }

  private static String header(String callId, Tuning tuning, TurnPolicy policy) {
    var header = new StringBuilder(TurnRecording.MAGIC + " " + TurnRecording.VERSION + "\n");
    header.append("call ").append(RecordingLine.quote(callId)).append('\n');
    header.append("policy ").append(policy instanceof BuiltInPolicy it ? it.key() : "custom");
    for (Tunable tunable : Tunable.values()) {
      String value = BigDecimal.valueOf(tuning.get(tunable)).stripTrailingZeros().toPlainString();
      header.append("\nset ").append(tunable.key()).append(' ').append(value);
    }
    return header.append('\n').toString();
  }

  private void write(OutputStream out, String header) throws IOException, InterruptedException {
    long room = TurnRecording.MAX_BYTES - "overflow\n".length();
    String lines = header;
    for (boolean last = false; ; ) {
      byte[] bytes = lines.getBytes(UTF_8);
      room -= bytes.length;
      out.write(room < 0 ? "overflow\n".getBytes(UTF_8) : bytes);
      if (last || room < 0) {
        return;
      }
      if (queue.isEmpty()) {
        out.flush();
      }
      Entry entry = queue.take();
      last = entry instanceof ClosingLine;
      lines = format(entry);
    }
  }

  private static String format(Entry entry) {
    return switch (entry) {
      case ClosingLine(String word) -> word + "\n";
      case Step(long millis, TurnEvent event, List<TurnDecision> decisions) -> {
        var lines = new StringBuilder("at " + millis + " " + EventFormat.write(event) + "\n");
        decisions.forEach(
            it -> lines.append("  do ").append(RecordedDecision.of(it).write()).append('\n'));
        yield lines.toString();
      }
    };
  }
}
