package dev.antiphon.media;

import java.util.Locale;

/// A parsed audio MIME type. Two spellings of one format are equal.
///
/// For Opus and for containers the audio itself says its rate and channels, and these two fields
/// are only what the sender declared.
///
/// @param encoding how the bytes hold the audio
/// @param rate samples a second, from 8,000 to 192,000
/// @param channels 1 or 2
public record AudioFormat(Encoding encoding, int rate, int channels) {

  /// How audio is held in bytes.
  public enum Encoding {
    /// Signed 16-bit little-endian samples, interleaved.
    PCM("audio/pcm", 16_000),
    /// G.711 mu-law.
    PCMU("audio/pcmu", 8_000),
    /// G.711 A-law.
    PCMA("audio/pcma", 8_000),
    /// One Opus packet a chunk.
    OPUS("audio/opus", 48_000),
    OGG_OPUS("audio/ogg", 48_000),
    MP3("audio/mpeg", 48_000),
    WAV("audio/wav", 48_000);

    private final String mediaType;
    private final int usualRate;

    Encoding(String mediaType, int usualRate) {
      this.mediaType = mediaType;
      this.usualRate = usualRate;
    }
  }

  public AudioFormat {
    if (rate < 8_000 || rate > 192_000) {
      throw new IllegalArgumentException("Sample rate " + rate + " is not in 8000 to 192000 Hz");
    }
    if (channels != 1 && channels != 2) {
      throw new IllegalArgumentException("Audio must have 1 or 2 channels, not " + channels);
    }
  }

  /// Mono 16-bit PCM.
  public static AudioFormat pcm(int rate) {
    return new AudioFormat(Encoding.PCM, rate, 1);
  }

  /// Mono at the encoding's usual rate: 16 kHz for PCM, 8 kHz for G.711, otherwise 48 kHz.
  public static AudioFormat of(Encoding encoding) {
    return new AudioFormat(encoding, encoding.usualRate, 1);
  }

  /// Reads a MIME type such as `audio/L16; rate=8000`, whatever its case, spacing and order.
  ///
  /// @throws IllegalArgumentException if it is not a supported audio type
  public static AudioFormat parse(String mimeType) {
    String[] parts = mimeType.toLowerCase(Locale.ROOT).split(";", -1);
    Encoding encoding =
        switch (parts[0].strip()) {
          case "audio/pcm", "audio/x-pcm", "audio/l16" -> Encoding.PCM;
          case "audio/pcmu" -> Encoding.PCMU;
          case "audio/pcma" -> Encoding.PCMA;
          case "audio/opus" -> Encoding.OPUS;
          case "audio/ogg", "application/ogg" -> Encoding.OGG_OPUS;
          case "audio/mpeg", "audio/mp3", "audio/x-mpeg", "audio/x-mp3" -> Encoding.MP3;
          case "audio/wav", "audio/wave", "audio/x-wav" -> Encoding.WAV;
          default -> throw new IllegalArgumentException("Unsupported audio type: " + mimeType);
        };
    return new AudioFormat(
        encoding, parameter(parts, "rate", encoding.usualRate), parameter(parts, "channels", 1));
  }

  private static int parameter(String[] parts, String name, int fallback) {
    for (int i = 1; i < parts.length; i++) {
      String[] pair = parts[i].split("=", 2);
      if (pair.length == 2 && pair[0].strip().equals(name)) {
        try {
          return Integer.parseInt(pair[1].replace("\"", "").strip());
        } catch (NumberFormatException e) {
          throw new IllegalArgumentException(name + " is not a number: " + pair[1].strip(), e);
        }
      }
    }
    return fallback;
  }

  /// The MIME type, in the spelling that [#parse] reads back.
  @Override
  public String toString() {
    return encoding.mediaType + "; rate=" + rate + "; channels=" + channels;
  }
}
