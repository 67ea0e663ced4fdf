package dev.antiphon.internal.call;

/// One request to a stage.
///
/// @param id unique in its call
/// @param retry whether this provider has been asked for the same thing before
public record Attempt(long id, Stage stage, Tier tier, boolean retry) {}
