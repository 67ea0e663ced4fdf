package dev.antiphon.internal.transport;

/// Decides who may connect to one path. Origin and authentication are checked here: no HTTP filter
/// sees an upgrade.
@FunctionalInterface
public interface SocketEndpoint {
  /// Runs on the new connection's reader thread. If it returns, [SocketListener#closed] will run.
  AcceptedUpgrade accept(Handshake handshake) throws Refusal;
}
