package dev.antiphon.providers.internal.local;

import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.testing.Prerequisites;
import java.io.IOException;

/// The public recordings of speech, at 16 kHz.
final class Clips {
  private Clips() {}

  static short[] read(String name) throws IOException {
    return AudioFiles.read(Prerequisites.outsideData("speech/" + name), 16_000);
  }
}
