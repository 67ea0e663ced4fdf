package dev.antiphon.internal.journal;

import org.jspecify.annotations.Nullable;

/// A call that this node writes. [Backlog] alone changes the counts, under its lock.
final class OwnedCall {
  final CallHeader header;
  final String metadataJson;
  final int owner;
  final Runnable whenFenced;

  volatile long lastSequence;
  volatile long dropped;

  /// Its changes in the buffer.
  int waiting;

  /// Whether the buffer or the database has ever held anything of it.
  boolean admitted;

  /// Whether it has ended or been fenced out.
  boolean closed;

  /// Whether its row is known to name this node. Only the writer uses it.
  boolean stored;

  /// Its ending, once that is written. Only the writer uses it.
  Change.@Nullable Ending ending;

  OwnedCall(CallHeader header, int owner, Runnable whenFenced) {
    this.header = header;
    this.owner = owner;
    this.whenFenced = whenFenced;
    metadataJson = StoredJson.ofMetadata(header.metadata());
    admitted = owner > 1;
  }

  String id() {
    return header.id();
  }
}
