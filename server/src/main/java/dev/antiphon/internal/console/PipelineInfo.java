package dev.antiphon.internal.console;

import java.util.List;

/// What answers this server's calls, in words that any caller may see: no key and no address.
///
/// @param pipeline the setting's value
/// @param stages in the order that speech takes; none for a speech-to-speech service
public record PipelineInfo(String pipeline, List<Stage> stages) {

  /// One part of the cascade.
  ///
  /// @param stage its job
  /// @param provider who does it
  /// @param model empty if the provider has only one, or it is not known
  public record Stage(String stage, String provider, String model) {}
}
