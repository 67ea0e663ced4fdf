package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.internal.settings.Typos;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/// Decides what becomes of a setting that this server does not know. Any thread may use it.
///
/// SDKs gain settings, and some clients stop at any error, so a new name is ignored and logged. A
/// known name that is misspelt or misplaced is refused, since the call would go wrong without it.
final class UnknownFields {
  private static final System.Logger LOG = System.getLogger(UnknownFields.class.getName());
  private static final int MAX_LOGGED = 8;

  /// Only names of this form are logged, so that none can forge a line.
  private static final Pattern PROTOCOL_STYLE = Pattern.compile("[a-z][a-z0-9_]{0,47}");

  /// The beta's names, and those that are easily put at the wrong depth or under the wrong type.
  private static final Set<String> MISPLACED =
      Set.of(
          "modalities",
          "max_response_output_tokens",
          "input_audio_format",
          "output_audio_format",
          "input_audio_transcription",
          "format",
          "sample_rate",
          "transcription",
          "turn_detection",
          "voice",
          "speed",
          "eagerness",
          "threshold",
          "prefix_padding_ms",
          "silence_duration_ms",
          "idle_timeout_ms");

  private final String callId;
  private final Set<String> logged = new HashSet<>();

  UnknownFields(String callId) {
    this.callId = callId;
  }

  /// Refuses or logs each field of `object` that is not among the `known`.
  synchronized void check(EventFields object, Set<String> known) {
    for (String name : object.names()) {
      // Some SDKs write every unset field as null, but this null asks for push-to-talk.
      boolean set = object.given(name) || name.equals("turn_detection");
      if (!set || known.contains(name)) {
        continue;
      }
      String path = object.path(name);
      if (isMistake(name, known)) {
        String hint = String.join(", ", known.stream().sorted().toList());
        throw new BadEvent(
            "unknown_parameter", "Unknown parameter '" + path + "'. Known: " + hint + ".", path);
      }
      if (logged.size() < MAX_LOGGED && logged.add(path)) {
        LOG.log(System.Logger.Level.WARNING, callId + ": ignoring the unknown setting " + path);
      }
    }
  }

  private static boolean isMistake(String name, Set<String> known) {
    return !PROTOCOL_STYLE.matcher(name).matches()
        || MISPLACED.contains(name)
        || known.stream().anyMatch(meant -> Typos.isTypo(name, meant));
  }
}
