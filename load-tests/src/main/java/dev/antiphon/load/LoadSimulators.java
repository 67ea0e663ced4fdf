package dev.antiphon.load;

import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/// Stand-ins for a server's providers, on loopback.
interface LoadSimulators extends Closeable {
  /// The settings that point Antiphon at them.
  Map<String, String> settings();

  /// The longest that a write to the server has taken, one in progress included, since the last
  /// time that this was asked.
  Duration takeLongestWrite();

  /// Why they have refused requests, since the last time that this was asked.
  List<String> takeRefusals();
}
