package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.Scope;
import dev.antiphon.providers.doubao.DoubaoException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// Keeps one [SpareConnection] for a call's next session, for a service that needs a connection for
/// each.
///
/// The service drops an idle connection after some seconds, and may count it against the account.
/// So a spare is renewed only a few times, never after a refusal, and not at all while the account
/// is over its quota. A session that finds none connects by itself.
///
/// **Threads.** Any. Each round of spares has a thread, which ends when one is adopted.
public final class SpareKeeper {
  private static final int MAX_SPARES = 4;
  private static final Duration LONGEST_ROUND = Duration.ofMinutes(1);

  /// Lets the last connection close first, so that a call does not count twice.
  private static final Duration GAP = Duration.ofMillis(250);

  private final DoubaoAccount account;
  private final Service service;
  private final String resourceId;
  private final Scope call;
  private @Nullable SpareConnection spare;
  private @Nullable Scope round;
  private int sessions;

  /// Starts to connect, and does not wait.
  public SpareKeeper(DoubaoAccount account, Service service, String resourceId, Scope call) {
    this.account = account;
    this.service = service;
    this.resourceId = resourceId;
    this.call = call;
    startRound(Duration.ZERO);
  }

  /// A session is about to start, so no more spares are made until it has ended.
  public synchronized void busy() {
    sessions++;
  }

  public synchronized void idle() {
    if (--sessions == 0 && (spare == null || !spare.isWaiting())) {
      startRound(GAP);
    }
  }

  /// The latest spare, which may turn out to have been lost or adopted.
  public synchronized @Nullable SpareConnection spare() {
    return spare;
  }

  /// Tells every call of the account, if the cause is its quota.
  public void failed(DoubaoException cause) {
    account.limiter(service).failed(cause, System.nanoTime());
  }

  private synchronized void startRound(Duration delay) {
    if (round != null) {
      round.close();
    }
    round = call.child();
    round.fork("doubao-spare", () -> keep(delay));
  }

  private void keep(Duration delay) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_ROUND.toNanos();
    for (int made = 0; made < MAX_SPARES && deadline - System.nanoTime() > 0; made++) {
      Thread.sleep(made == 0 ? delay : GAP);
      SpareConnection next = next();
      if (next == null) {
        return;
      }
      next.link.connect(account.uri(service), service.headers(account, resourceId, next.connectId));
      if (next.awaitAdoption(deadline - System.nanoTime())) {
        return;
      }
      Throwable cause = next.failure();
      if (cause != null) {
        failed(new DoubaoErrors(account, service, next.connectId).transport(cause));
      }
      if (!next.hasOpened()) {
        return;
      }
    }
  }

  private synchronized @Nullable SpareConnection next() throws InterruptedException {
    if (Thread.interrupted()) { // A newer round has begun.
      throw new InterruptedException();
    }
    if (sessions > 0 || account.limiter(service).isLimiting(System.nanoTime())) {
      return null;
    }
    spare = new SpareConnection(account, call);
    return spare;
  }
}
