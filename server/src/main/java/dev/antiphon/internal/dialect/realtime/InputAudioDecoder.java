package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.antiphon.internal.dialect.wire.BlockBase64;
import dev.antiphon.media.AudioFormat;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Decodes and checks the audio that a client sends. Only the reader uses it.
final class InputAudioDecoder {
  private final BlockBase64 base64 = new BlockBase64();

  /// Decodes base64 over its own text, and returns the audio's length.
  int decodeInPlace(AudioFormat format, byte[] text, int offset, int length, String param) {
    int decoded = base64.decodeInPlace(text, offset, length);
    if (decoded < 0) {
      throw new BadEvent(
          "invalid_audio",
          "The audio is not valid base64 (standard alphabet, no line breaks).",
          param);
    }
    checkWholeSamples(format, decoded, param);
    return decoded;
  }

  /// Decodes the field `audio`.
  byte[] decode(AudioFormat format, EventFields parent) {
    byte[] text = parent.text("audio").getBytes(ISO_8859_1);
    return Arrays.copyOf(text, decodeInPlace(format, text, 0, text.length, parent.path("audio")));
  }

  /// Half a sample would turn all later audio into noise.
  static void checkWholeSamples(AudioFormat format, int length, @Nullable String param) {
    if (format.encoding() == AudioFormat.Encoding.PCM && length % 2 != 0) {
      throw new BadEvent(
          "invalid_audio",
          "16-bit PCM needs an even number of bytes, got " + length + ". None of it was used.",
          param);
    }
  }
}
