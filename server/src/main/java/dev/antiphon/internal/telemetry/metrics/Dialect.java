package dev.antiphon.internal.telemetry.metrics;

import dev.antiphon.internal.call.CallMetadata;
import java.util.Map;

/// The ways in, as a label.
enum Dialect {
  REALTIME,
  TWILIO,
  XIAOZHI;

  final String label = Family.label(this);

  static Dialect of(Map<String, String> metadata) {
    return switch (metadata.getOrDefault(CallMetadata.DIALECT, "")) {
      case "twilio" -> TWILIO;
      case "xiaozhi" -> XIAOZHI;
      default -> REALTIME;
    };
  }
}
