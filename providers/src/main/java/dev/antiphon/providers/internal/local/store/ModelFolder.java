package dev.antiphon.providers.internal.local.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// Models that the user has put in a folder, which is only ever read.
///
/// A file may lie at the top, or under its path in the repository, where the hub's tools put it.
public record ModelFolder(Path folder) implements ModelStore {

  @Override
  public Path locate(ModelFile file) {
    Path nested = folder.resolve(file.path());
    Path copy = Files.exists(nested) ? nested : folder.resolve(file.name());
    try {
      if (file.matches(copy)) {
        return copy;
      }
    } catch (IOException e) {
      throw new IllegalStateException("Cannot read " + copy + ": " + e, e);
    }
    throw new IllegalStateException(
        "%s is %s. Download it from %s, or unset VOICEAGENT_MODEL_DIR to have it downloaded."
            .formatted(
                copy,
                Files.exists(copy) ? "damaged or another version" : "missing",
                file.address(ModelFile.HUB)));
  }
}
