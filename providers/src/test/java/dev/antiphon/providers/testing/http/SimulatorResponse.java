package dev.antiphon.providers.testing.http;

import java.io.IOException;
import java.util.Map;

/// The answer to a [SimulatorRequest]. One thread writes it.
public interface SimulatorResponse {
  /// The head goes out with the first write. Names are in lower case.
  void begin(int status, Map<String, String> headers);

  /// Sends the bytes at once. They may be none.
  void write(byte[] bytes, boolean last) throws IOException, InterruptedException;
}
