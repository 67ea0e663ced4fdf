package dev.antiphon.media;

import static dev.antiphon.media.testing.Background.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ScopeTest {
  private final Scope scope = new Scope();
  private final List<String> events = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    scope.close();
  }

  private void forkSleeper(Scope in, String name) throws InterruptedException {
    var started = new CountDownLatch(1);
    in.fork(
        name,
        () -> {
          try {
            started.countDown();
            new CountDownLatch(1).await();
          } finally {
            events.add(name);
          }
        });
    started.await();
  }

  @Test
  void closingEndsThreadsAndResourcesAtEveryDepthOnce() throws Exception {
    Scope grandchild = scope.child().child();
    forkSleeper(scope, "top");
    forkSleeper(grandchild, "deep");
    grandchild.own(() -> events.add("resource"));
    assertThat(scope.awaitEnd(Duration.ofMillis(1))).isFalse();
    scope.close();
    scope.close();
    assertThat(scope.awaitEnd(PATIENCE)).isTrue();
    assertThat(grandchild.isCancelled()).isTrue();
    assertThat(events).containsExactlyInAnyOrder("top", "deep", "resource");
  }

  @Test
  void closingAChildSparesItsParent() throws Exception {
    Scope child = scope.child();
    forkSleeper(scope, "parent");
    forkSleeper(child, "child");
    child.close();
    assertThat(child.awaitEnd(PATIENCE)).isTrue();
    assertThat(scope.isCancelled()).isFalse();
    assertThat(events).containsExactly("child");
  }

  @Test
  void aClosedScopeStartsNothingAndKeepsNothing() throws Exception {
    scope.close();
    scope.fork("late", () -> events.add("ran"));
    scope.own(() -> events.add("closed"));
    assertThat(scope.child().isCancelled()).isTrue();
    assertThat(scope.awaitEnd(PATIENCE)).isTrue();
    assertThat(events).containsExactly("closed");
  }

  @Test
  void aResourceThatFailsToCloseStopsNoOther() {
    for (String name : List.of("a", "b")) {
      scope.own(
          () -> {
            events.add(name);
            throw new IOException("a simulated failure");
          });
    }
    scope.close();
    assertThat(events).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void waitingCoversThreadsForkedMeanwhile() throws Exception {
    var left = new AtomicInteger(20_000);
    relay(left);
    assertThat(scope.awaitEnd(PATIENCE)).isTrue();
    assertThat(left).hasValue(0);
  }

  private void relay(AtomicInteger left) {
    scope.fork(
        "relay",
        () -> {
          if (left.decrementAndGet() > 0) {
            relay(left);
          }
        });
  }

  @Test
  void nothingSlipsPastAConcurrentClose() throws Exception {
    var closed = new AtomicInteger();
    for (int round = 1; round <= 500; round++) {
      Scope child = scope.child();
      scope.fork("closer", child::close);
      child.own(closed::incrementAndGet);
      child.fork("sleeper", () -> new CountDownLatch(1).await());
      assertThat(scope.awaitEnd(PATIENCE)).isTrue();
      assertThat(closed).hasValue(round);
    }
  }
}
