package dev.antiphon.internal.call;

import java.time.Duration;

/// The server's bounds on its calls.
///
/// @param maxCalls how many may be open at once
/// @param outputLead how far audio is sent ahead of the listener
/// @param maxCallLength when a call is ended
/// @param maxIdle when a call in which nobody speaks or types is ended; zero for never
public record CallLimits(
    int maxCalls, Duration outputLead, Duration maxCallLength, Duration maxIdle) {}
