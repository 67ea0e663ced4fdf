package dev.antiphon.providers.internal.local.store;

import java.io.Console;
import java.io.PrintStream;
import java.util.Locale;

/// Shows a download: a bar that redraws itself on a terminal, and elsewhere a line a quarter.
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 20;

  private final PrintStream out;
  private final boolean terminal;
  private final String name;
  private final long total;
  private int shownPercent = -1;

  @SuppressWarnings("SystemConsoleNull") // Java 25 has no console when streams are redirected.
  static ProgressBar on(PrintStream out, String name, long total) {
    Console console = System.console();
    boolean standard = out.equals(System.err) || out.equals(System.out);
    return new ProgressBar(out, standard && console != null && console.isTerminal(), name, total);
  }

  ProgressBar(PrintStream out, boolean terminal, String name, long total) {
    this.out = out;
    this.terminal = terminal;
    this.name = name;
    this.total = total;
    show(0);
  }

  void show(long received) {
    int step = terminal ? 1 : 25;
    int percent = (int) (received * 100 / total) / step * step;
    if (percent == shownPercent) {
      return;
    }
    shownPercent = percent;
    String label = String.format(Locale.ROOT, "%s (%.1f MB)", name, total / 1e6);
    if (terminal) {
      int filled = percent * WIDTH / 100;
      out.printf(
          "\r[%s%s] %3d%% %s", "#".repeat(filled), " ".repeat(WIDTH - filled), percent, label);
    } else {
      out.println("Downloading " + label + ": " + percent + "%");
    }
    out.flush();
  }

  @Override
  public void close() {
    if (terminal) {
      out.println();
    }
  }
}
