package dev.antiphon.internal.journal;

import org.jspecify.annotations.Nullable;

/// A call that this node writes. [Backlog] alone changes the counts, under its lock.
final class OwnedCall {
  /// What a call may store over all its connections. It bounds the disk that one client takes, and
  /// what a resume reads.
  static final long MAX_CHARS = 32 << 20;

  /// About what a row and its key add to a record.
  private static final int ROW_CHARS = 128;

  final CallHeader header;
  final String metadataJson;
  final int owner;
  final Runnable whenFenced;

  volatile long lastSequence;
  volatile long dropped;

  /// What its records have taken of [#MAX_CHARS].
  volatile long chars;

  /// Its changes in the buffer.
  int waiting;

  long waitingBytes;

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

  static long charsOf(String json) {
    return (long) ROW_CHARS + json.length();
  }

  boolean isFull() {
    return chars >= MAX_CHARS;
  }

  String id() {
    return header.id();
  }
}
