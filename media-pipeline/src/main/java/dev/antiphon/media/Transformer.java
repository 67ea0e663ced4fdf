package dev.antiphon.media;

/// A speech provider: immutable configuration that turns one stream into another.
///
/// Constructing one opens no connection, and one instance serves many calls at once.
@FunctionalInterface
public interface Transformer {

  /// Starts a transform and returns its output at once. Connection errors surface on the output.
  ///
  /// The transform closes its output when the input has ended and everything is answered.
  /// Cancelling `scope` ends its provider I/O and threads, and aborts both streams.
  ChunkStream transform(Scope scope, ChunkStream input);
}
