package dev.antiphon.providers.internal.local;

import dev.antiphon.media.testing.Prerequisites;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;

/// The public recordings, which are 16 kHz mono with a plain 44-byte header.
final class Clips {
  private Clips() {}

  static short[] read(String name) throws IOException {
    byte[] wav = Files.readAllBytes(Prerequisites.outsideData("speech/" + name));
    short[] samples = new short[(wav.length - 44) / 2];
    ByteBuffer.wrap(wav).position(44).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(samples);
    return samples;
  }
}
