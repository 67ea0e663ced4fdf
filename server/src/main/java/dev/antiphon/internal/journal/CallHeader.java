package dev.antiphon.internal.journal;

import dev.antiphon.internal.call.Account;
import java.time.Instant;
import java.util.Map;

/// What is known of a call when it starts.
///
/// @param dialect the name of the protocol that it came by
public record CallHeader(
    String id, Account account, String dialect, Map<String, String> metadata, Instant startedAt) {}
