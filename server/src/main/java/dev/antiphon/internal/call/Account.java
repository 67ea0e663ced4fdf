package dev.antiphon.internal.call;

/// Whose a call is. The id is stored and may be logged, so it never gives a key away.
public record Account(String id) {

  /// Everyone, on a server without keys.
  public static final Account LOCAL = new Account("local");

  /// Telephone lines and devices, which present no API key.
  public static final Account LINES = new Account("lines");
}
