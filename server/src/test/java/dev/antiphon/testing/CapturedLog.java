package dev.antiphon.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/// Collects what one package and Helidon log, instead of printing it.
public final class CapturedLog extends Handler implements AutoCloseable {
  public final List<String> lines = new CopyOnWriteArrayList<>();
  private final List<Logger> loggers;

  /// Collects from the transport.
  public CapturedLog() {
    this("dev.antiphon.internal.transport");
  }

  public CapturedLog(String packageName) {
    loggers = List.of(Logger.getLogger("io.helidon"), Logger.getLogger(packageName));
    for (Logger logger : loggers) {
      logger.addHandler(this);
      logger.setUseParentHandlers(false);
    }
  }

  @Override
  public void publish(LogRecord entry) {
    Throwable thrown = entry.getThrown();
    lines.add(entry.getMessage() + (thrown == null ? "" : ": " + thrown.getMessage()));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    for (Logger logger : loggers) {
      logger.removeHandler(this);
      logger.setUseParentHandlers(true);
    }
  }
}
