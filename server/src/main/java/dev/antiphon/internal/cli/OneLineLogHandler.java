package dev.antiphon.internal.cli;

import dev.antiphon.internal.telemetry.log.BackgroundLog;
import dev.antiphon.media.StreamException;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;

/// Writes each log record as one line.
final class OneLineLogHandler extends Handler {
  private static final int MAX_CAUSES = 4;

  private final PrintWriter out;
  private final SimpleFormatter messages = new SimpleFormatter();

  OneLineLogHandler(PrintWriter out) {
    this.out = out;
  }

  /// Takes over the process's log, unless the user has configured it. A server's log is written in
  /// the background either way.
  static void install(PrintWriter out, boolean serving) {
    Logger root = Logger.getLogger("");
    if (System.getProperty("java.util.logging.config.file") == null) {
      LogManager.getLogManager().reset();
      root.setLevel(serving ? Level.INFO : Level.WARNING);
      root.addHandler(new OneLineLogHandler(out));
    }
    if (serving) {
      List<Handler> sinks = List.of(root.getHandlers());
      sinks.forEach(root::removeHandler);
      root.addHandler(new BackgroundLog(sinks));
    }
  }

  /// Lets the lines so far come before what the command prints next.
  static void flushAll() {
    List.of(Logger.getLogger("").getHandlers()).forEach(Handler::flush);
  }

  @Override
  public void publish(LogRecord entry) {
    var line =
        new StringBuilder()
            .append(entry.getInstant().truncatedTo(ChronoUnit.MILLIS))
            .append(' ')
            .append(entry.getLevel().getName())
            .append(' ')
            .append(messages.formatMessage(entry));
    Stream.iterate(entry.getThrown(), Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .forEach(cause -> line.append(": ").append(cause).append(origin(cause)));
    out.println(Terminal.oneLine(line.toString()));
  }

  /// The source line that threw, unless the failure is an expected one.
  private static String origin(Throwable cause) {
    StackTraceElement[] frames = cause.getStackTrace();
    boolean expected = cause instanceof StreamException || cause instanceof IOException;
    return expected || frames.length == 0
        ? ""
        : " (" + frames[0].getFileName() + ":" + frames[0].getLineNumber() + ")";
  }

  @Override
  public void flush() {
    out.flush();
  }

  @Override
  public void close() {
    flush();
  }
}
