package dev.antiphon.providers.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.Transformer;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/// A simulator that must end each test with no complaint, and calls that must leave no thread.
@Execution(ExecutionMode.CONCURRENT)
abstract class RealtimeFixture {
  /// Sessions are lost here by the hundred, and each loss is a warning.
  private static final Logger LOSSES =
      Logger.getLogger("dev.antiphon.providers.internal.transform");

  static {
    LOSSES.setLevel(Level.SEVERE);
  }

  final DoubaoSimulator doubao = new DoubaoSimulator().anyPace().withoutQuota();
  final DoubaoClient client = RealtimeCall.clientOf(doubao);
  final BlockingQueue<Usage> usage = new LinkedBlockingQueue<>();
  private final List<RealtimeCall> calls = new CopyOnWriteArrayList<>();

  RealtimeCall start(Transformer adapter) {
    var call = new RealtimeCall(adapter);
    calls.add(call);
    return call;
  }

  /// Waits for the two records of one usage event. The adapter has then handled every earlier
  /// event, though the test has read no output.
  void awaitUsage() throws InterruptedException {
    for (int i = 0; i < 2; i++) {
      assertThat(usage.poll(1, TimeUnit.MINUTES)).as("a usage record").isNotNull();
    }
  }

  @AfterEach
  void hangUp() {
    try (doubao) {
      calls.forEach(RealtimeCall::close);
      assertThat(doubao.violations()).isEmpty();
    }
  }
}
