package dev.antiphon.providers.deepgram;

import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.RecognitionSession;
import dev.antiphon.providers.internal.streaming.CallSocket;
import dev.antiphon.providers.internal.streaming.VendorConnection;

/// A call's recognition on one socket. The thread that asks uploads the audio, and the connection's
/// reader reports the partials. Nothing is retried here, since the caller keeps the audio.
final class DeepgramSession implements RecognitionSession {
  private final CallSocket<DeepgramConnection> socket;

  /// Starts to connect, and does not wait.
  DeepgramSession(DeepgramProtocol protocol, Scope call) {
    socket =
        CallSocket.open(
            call, protocol, owner -> new DeepgramConnection(owner, protocol.endpoint()));
  }

  @Override
  public String recognize(String id, AudioSource audio, Scope attempt, Listener listener)
      throws InterruptedException {
    AudioSource.Piece piece = audio.read();
    if (piece.last() && piece.pcm().length == 0) {
      return "";
    }
    var utterance = new Utterance(audio, listener);
    DeepgramConnection connection = socket.acquire(open -> open.begin(utterance));
    boolean timedOut = false;
    try {
      attempt.own(() -> connection.fail(utterance, VendorConnection.CANCELLED));
      connection.upload(utterance, piece.pcm());
      while (!piece.last()) {
        piece = audio.read();
        connection.upload(utterance, piece.pcm());
      }
      return connection.awaitText(utterance);
    } catch (StreamException e) {
      if (attempt.isCancelled()) {
        throw new InterruptedException();
      }
      timedOut = Failure.of(e).kind() == Failure.Kind.TIMEOUT;
      throw e;
    } finally {
      connection.finish(utterance, timedOut);
    }
  }
}
