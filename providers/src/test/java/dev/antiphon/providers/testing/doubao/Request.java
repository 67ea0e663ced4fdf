package dev.antiphon.providers.testing.doubao;

import java.util.Map;

/// An HTTP request.
///
/// @param headers by name, in any case; a repeated header's values are joined with commas
@SuppressWarnings("ArrayRecordComponent")
public record Request(String method, String path, Map<String, String> headers, byte[] body) {
  /// Empty if absent.
  public String header(String name) {
    return headers.getOrDefault(name, "");
  }
}
