package dev.antiphon.providers.internal.session;

/// What a transform's input stream may also implement, to learn what the output does not show.
public interface ReconnectListener {
  /// A connection has failed, and the transform will make another by itself. It must not block.
  void reconnected(Failure cause);
}
