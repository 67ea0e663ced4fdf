package dev.antiphon.internal.journal;

import org.jspecify.annotations.Nullable;

/// Something that waits to be written. With neither a record nor an ending, it asks only that the
/// call's row be brought up to date.
///
/// @param bytes what it counts for in the buffer
record PendingWrite(OwnedCall call, @Nullable Entry entry, @Nullable Ending ending, int bytes) {

  /// A record as the table holds it.
  record Entry(long sequence, String type, long at, String json) {}

  record Ending(long at, String how, boolean resumable) {}
}
