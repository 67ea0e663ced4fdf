package dev.antiphon.media.internal.codec;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/// Names a file by its first bytes, so that a refusal can say what it was given.
final class FileTypes {
  static final String WAV = "WAV";
  static final String MP3 = "MP3";
  static final String OGG = "Ogg";
  static final String TEXT = "text";

  private record Signature(int at, String marker, String name) {}

  private static final List<Signature> SIGNATURES =
      List.of(
          new Signature(0, "RF64", "RF64 (64-bit WAV)"),
          new Signature(0, "RIFX", "big-endian WAV"),
          new Signature(8, "WAVE", WAV),
          new Signature(8, "AVI ", "AVI"),
          new Signature(8, "AIF", "AIFF"),
          new Signature(0, "OggS", OGG),
          new Signature(0, "ID3", MP3),
          new Signature(0, "fLaC", "FLAC"),
          new Signature(4, "ftyp", "M4A or MP4"),
          new Signature(0, "\032E\337\243", "WebM or Matroska"),
          new Signature(0, "0&\262u", "WMA"),
          new Signature(0, "caff", "CAF"),
          new Signature(0, ".snd", "Sun AU"),
          new Signature(0, "#!AMR", "AMR"),
          new Signature(0, "\377\376", TEXT));

  private FileTypes() {}

  static Optional<String> name(byte[] head, int length) {
    for (Signature signature : SIGNATURES) {
      if (ByteFields.has(head, signature.at(), length, signature.marker())) {
        return Optional.of(signature.name());
      }
    }
    if (length >= Mp3Header.BYTES && head[0] == (byte) 0xff) {
      if (Mp3Header.read(head, 0) != null) {
        return Optional.of(MP3);
      } else if ((head[1] & 0xf6) == 0xf0) {
        return Optional.of("AAC");
      } else if ((head[1] & 0xf6) == 0xf4) {
        return Optional.of("MP2");
      }
    }
    boolean text =
        IntStream.range(0, length)
            .map(i -> head[i] & 0xff)
            .allMatch(c -> (c >= ' ' && c < 0xf8) || Character.isWhitespace(c));
    return text ? Optional.of(TEXT) : Optional.empty();
  }
}
