package dev.antiphon.internal.call;

import java.util.Locale;

/// How a connection's share of a call ended.
///
/// @param how a word that is stored and public: see docs/resume.md
public record Parting(String how, boolean resumable) {
  public static final Parting LIMIT_EXCEEDED = new Parting("limit_exceeded", false);
  public static final Parting CLIENT_CLOSED = new Parting("client_closed", false);
  static final Parting DISCONNECTED = new Parting("disconnected", true);
  static final Parting SERVER_STOPPED = new Parting("server_stopped", true);

  /// A client that falls behind is mostly one whose network has gone.
  static Parting of(CallClient.Ending why) {
    return new Parting(why.name().toLowerCase(Locale.ROOT), why == CallClient.Ending.OVERLOADED);
  }
}
