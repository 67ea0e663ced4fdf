package dev.antiphon.providers.internal.local.store;

import java.nio.file.Path;

/// Where model files come from. Any thread may ask.
public interface ModelStore {

  /// A copy on disk that has the pinned size and hash.
  ///
  /// @throws IllegalStateException with the cause and the fix, if there can be none
  Path locate(ModelFile file) throws InterruptedException;
}
