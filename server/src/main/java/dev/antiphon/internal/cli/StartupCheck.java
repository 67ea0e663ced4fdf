package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.cli.ProviderTrials.Trial;
import dev.antiphon.media.Scope;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/// Tries, as a server starts, the remote models that its first call could find refused, and logs
/// each failure with the setting behind it. None stops the server: a service may only be down.
public final class StartupCheck {
  private static final System.Logger LOG = System.getLogger(StartupCheck.class.getName());

  /// A slower answer is logged when it comes.
  private static final Duration WAIT = Duration.ofSeconds(1);

  private static final Duration LIMIT = Duration.ofSeconds(10);

  private StartupCheck() {}

  /// Returns within a second. The requests go on until they end, or the result is closed.
  public static Scope run(Providers providers) {
    List<Trial<?>> trials = new ProviderTrials(providers, LIMIT).all();
    var scope = new Scope();
    var done = new CountDownLatch(trials.size());
    for (Trial<?> trial : trials) {
      scope.fork(
          "startup-check",
          () -> {
            attempt(trial, scope);
            done.countDown();
          });
    }
    try {
      var _ = done.await(WAIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    return scope;
  }

  /// The words in the request are ours, so the service's own text may go in the log.
  private static void attempt(Trial<?> trial, Scope scope) {
    try {
      if (trial.provider().isTriedAtStartup()) {
        trial.run();
      }
    } catch (Exception e) {
      if (!scope.isCancelled()) {
        LOG.log(
            System.Logger.Level.WARNING,
            "%s failed at start-up: %s %s"
                .formatted(trial.stage(), e.getMessage(), trial.advice(e))
                .strip());
      }
    }
  }
}
