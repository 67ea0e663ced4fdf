package dev.antiphon.providers.testing.doubao;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The protocols that [DoubaoSimulator] speaks.
public enum Service {
  ASR("/api/v3/sauc/bigmodel(_async|_nostream)?"),
  TTS("/api/v3/tts/unidirectional"),
  AST("/api/v4/ast/v2/translate"),
  DIALOGUE("/api/v3/realtime/dialogue"),
  DUPLEX("/api/v3/duplex/realtime/dialogue");

  private final Pattern paths;

  Service(String paths) {
    this.paths = Pattern.compile(paths);
  }

  static Optional<Service> at(String path) {
    return Stream.of(values()).filter(s -> s.paths.matcher(path).matches()).findFirst();
  }
}
