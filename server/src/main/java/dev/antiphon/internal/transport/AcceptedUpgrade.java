package dev.antiphon.internal.transport;

import org.jspecify.annotations.Nullable;

/// An endpoint's decision to upgrade, and the terms of the WebSocket.
///
/// @param subprotocol one of [Handshake#subprotocols], or null to choose none
/// @param maxMessageBytes the longest message delivered, with its fragments joined
public record AcceptedUpgrade(
    @Nullable String subprotocol, int maxMessageBytes, SocketListener listener) {}
