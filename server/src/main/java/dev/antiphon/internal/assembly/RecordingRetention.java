package dev.antiphon.internal.assembly;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.media.internal.thread.SharedThreads;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;

/// Deletes calls' turn recordings when the journal's retention has passed, since they too hold what
/// was said. It looks once a minute, on a thread of its own.
final class RecordingRetention implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(RecordingRetention.class.getName());

  /// A recording that was given another name is one that somebody wants to keep.
  private static final String RECORDINGS = "call_*.turns";

  private final CountDownLatch closed = new CountDownLatch(1);
  private boolean warned;

  private RecordingRetention() {}

  static RecordingRetention start(Settings settings) {
    var retention = new RecordingRetention();
    Duration age = Duration.ofDays(settings.get(Setting.JOURNAL_RETENTION_DAYS));
    Path folder = settings.find(Setting.TURN_RECORDING_DIR).orElse(null);
    if (folder != null && age.isPositive()) {
      SharedThreads.platform("antiphon-recordings").start(() -> retention.run(folder, age));
    }
    return retention;
  }

  private void run(Path folder, Duration age) {
    try {
      do {
        sweep(folder, Instant.now().minus(age));
      } while (!closed.await(1, MINUTES));
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void sweep(Path folder, Instant cutoff) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, RECORDINGS)) {
      files.forEach(file -> deleteIfOlder(file, cutoff));
    } catch (IOException | DirectoryIteratorException e) {
      warn(e);
    }
  }

  private void deleteIfOlder(Path file, Instant cutoff) {
    try {
      if (Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toInstant().isBefore(cutoff)) {
        Files.delete(file);
      }
    } catch (IOException e) {
      warn(e);
    }
  }

  /// The folder is made by the first call, and another node may delete from it too.
  private void warn(Exception cause) {
    if (!warned && !(cause instanceof NoSuchFileException)) {
      warned = true;
      LOG.log(WARNING, "Old turn recordings cannot be deleted: " + cause);
    }
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
