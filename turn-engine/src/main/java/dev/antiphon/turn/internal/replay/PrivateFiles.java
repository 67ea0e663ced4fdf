package dev.antiphon.turn.internal.replay;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/// Makes the files for recordings, which hold what callers said and so are for their owner alone.
final class PrivateFiles {
  private static final int MAX_NAME = 100;

  /// A call opens a new turn manager whenever its client changes how turns are detected.
  private static final int MAX_PER_CALL = 100;

  private PrivateFiles() {}

  /// Creates `CALL.turns`, or `CALL.2.turns` and so on. It never replaces a file.
  static OutputStream create(Path folder, String callId) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, only(folder, "rwx------"));
    }
    String safe = callId.isEmpty() ? "call" : callId.replaceAll("[^A-Za-z0-9_-]", "_");
    String name = safe.substring(0, Math.min(safe.length(), MAX_NAME));
    for (int count = 1; ; count++) {
      Path file = folder.resolve(name + (count == 1 ? "" : "." + count) + ".turns");
      try {
        return Channels.newOutputStream(
            Files.newByteChannel(file, Set.of(CREATE_NEW, WRITE), only(folder, "rw-------")));
      } catch (FileAlreadyExistsException e) {
        if (count == MAX_PER_CALL) {
          throw e;
        }
      }
    }
  }

  private static FileAttribute<?>[] only(Path path, String permissions) {
    if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return new FileAttribute<?>[0];
    }
    return new FileAttribute<?>[] {
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
    };
  }
}
