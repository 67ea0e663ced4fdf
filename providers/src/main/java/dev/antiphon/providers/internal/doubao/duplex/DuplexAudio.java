package dev.antiphon.providers.internal.doubao.duplex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import java.util.Base64;

/// Audio as Duplex carries it: base64 in a JSON event.
final class DuplexAudio {
  private DuplexAudio() {}

  static String append(byte[] packet) {
    String audio = Base64.getEncoder().encodeToString(packet);
    return "{\"type\":\"input_audio_buffer.append\",\"audio\":\"" + audio + "\"}";
  }

  /// The audio of a `response.output_audio.delta`.
  ///
  /// @throws BadMessageException if it is not base64
  static byte[] ofDelta(JsonNode event) {
    try {
      return Base64.getDecoder().decode(event.path("delta").asText(""));
    } catch (IllegalArgumentException e) {
      throw new BadMessageException("audio that is not base64");
    }
  }
}
