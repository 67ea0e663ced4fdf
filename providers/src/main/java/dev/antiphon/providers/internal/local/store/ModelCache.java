package dev.antiphon.providers.internal.local.store;

import dev.antiphon.media.StreamException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;

/// Downloads each model file once, and again only if the cached copy is damaged.
///
/// A download has a name of its own until it has been checked, and is then renamed atomically. So
/// processes that share the folder need no lock, and none ever sees part of a file.
public final class ModelCache implements ModelStore {
  private static final Duration STALL_DEADLINE = Duration.ofSeconds(60);

  private final Path folder;
  private final String endpoint;
  private final String token;
  private final PrintStream progress;
  private final Duration stallDeadline;

  /// One download at a time, so that progress bars do not overwrite one another.
  private final ReentrantLock downloading = new ReentrantLock();

  /// The user's cache, by `XDG_CACHE_HOME`, filled from the hub or from `HF_ENDPOINT`, which gets
  /// `HF_TOKEN`.
  public static ModelCache of(Map<String, String> environment, PrintStream progress) {
    String xdg = environment.getOrDefault("XDG_CACHE_HOME", "");
    Path caches = xdg.isBlank() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(xdg);
    String endpoint = environment.getOrDefault("HF_ENDPOINT", "").strip().replaceAll("/+$", "");
    return new ModelCache(
        caches.resolve("antiphon"),
        endpoint.isEmpty() ? ModelFile.HUB : endpoint,
        environment.getOrDefault("HF_TOKEN", "").strip(),
        progress,
        STALL_DEADLINE);
  }

  ModelCache(
      Path folder, String endpoint, String token, PrintStream progress, Duration stallDeadline) {
    this.folder = folder;
    this.endpoint = endpoint;
    this.token = token;
    this.progress = progress;
    this.stallDeadline = stallDeadline;
  }

  @Override
  public Path locate(ModelFile file) throws InterruptedException {
    Path copy = folder.resolve(file.name());
    try {
      if (!file.matches(copy)) {
        fetch(file, copy);
      }
      return copy;
    } catch (IOException | StreamException e) {
      throw new IllegalStateException(
          ("Cannot download %s to %s: %s. Try again, set HF_ENDPOINT to a mirror, or put the"
                  + " model files in a folder and name it in VOICEAGENT_MODEL_DIR.")
              .formatted(file.address(endpoint), folder, describe(e)),
          e);
    }
  }

  private void fetch(ModelFile file, Path copy) throws IOException, InterruptedException {
    Files.createDirectories(folder);
    Path part = folder.resolve(file.name() + "." + UUID.randomUUID() + ".part");
    part.toFile().deleteOnExit();
    downloading.lockInterruptibly();
    try {
      if (file.matches(copy)) {
        return;
      }
      try (var bar = ProgressBar.on(progress, file.name(), file.bytes())) {
        new Download(file.address(endpoint), token, file.bytes(), stallDeadline).saveTo(part, bar);
      }
      if (!file.matches(part)) {
        throw new IOException("what arrived does not have the pinned SHA-256 hash");
      }
      Files.move(part, copy, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      downloading.unlock();
      Files.deleteIfExists(part);
    }
  }

  /// The JDK often puts the whole cause in the class's name.
  private static String describe(Exception e) {
    return e.getClass() == IOException.class || e instanceof StreamException
        ? String.valueOf(e.getMessage())
        : e.toString();
  }
}
