package dev.antiphon.gatling;

import java.time.Duration;
import java.util.List;

/// What a simulation is told. Gatling makes each with no arguments, so this travels in properties.
///
/// @param patience the limit on the 95th percentile of the wait for a reply
/// @param redials how many refusals a caller may meet before it is let in
record Load(int port, int calls, Duration length, Duration patience, int redials) {

  static Load fromProperties() {
    return new Load(
        Integer.getInteger("load.port"),
        Integer.getInteger("load.calls"),
        Duration.ofSeconds(Integer.getInteger("load.seconds")),
        Duration.ofMillis(Integer.getInteger("load.patience")),
        Integer.getInteger("load.redials"));
  }

  List<String> toProperties() {
    return List.of(
        "-Dload.port=" + port,
        "-Dload.calls=" + calls,
        "-Dload.seconds=" + length.toSeconds(),
        "-Dload.patience=" + patience.toMillis(),
        "-Dload.redials=" + redials);
  }

  /// After this, whatever is awaited counts as lost.
  Duration deadline() {
    return patience.plusSeconds(15 + redials);
  }

  /// Ends a run that has gone wrong.
  Duration limit() {
    return length.plus(deadline().multipliedBy(5));
  }
}
