package dev.antiphon.media;

/// What a provider says it will bill for, since its last report. The three counts are disjoint.
///
/// A callback that takes these runs on a transform's own thread, and must not block.
///
/// @param provider the vendor, such as `doubao`
/// @param model the model or resource id
/// @param modality what was counted
/// @param unit what the counts are in
/// @param input what was sent, apart from `cachedInput`
/// @param cachedInput what was sent and found in the provider's cache
/// @param output what was produced
public record Usage(
    String provider,
    String model,
    Modality modality,
    Unit unit,
    long input,
    long cachedInput,
    long output) {

  /// What was counted.
  public enum Modality {
    TEXT,
    AUDIO
  }

  /// What the counts are in.
  public enum Unit {
    TOKEN,
    CHARACTER,
    MILLISECOND
  }
}
