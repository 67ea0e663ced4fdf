package dev.antiphon.internal.journal;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;

/// One row of a call's journal. [RecordJson] turns it back into the call's `JournalRecord`.
///
/// @param sequence its place in the call, from 1; a record that was dropped leaves its number out
/// @param at its time, to the millisecond
public record StoredRecord(long sequence, String type, Instant at, JsonNode data) {}
