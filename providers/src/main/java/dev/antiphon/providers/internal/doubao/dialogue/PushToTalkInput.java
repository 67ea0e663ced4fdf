package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.InputRoute;

/// The legal order of push-to-talk input: a BOS, audio, an EOS. A route and its audio channel may
/// each have their own pair. Anything else is the caller's bug, and ends the transform.
final class PushToTalkInput extends InputRoute {
  private enum State {
    IDLE,
    /// Begun by a route BOS, which an audio BOS may follow.
    ROUTE_OPEN,
    AUDIO_OPEN,
    /// Ended by the audio's EOS, which a route EOS may follow.
    AUDIO_ENDED
  }

  private State state = State.IDLE;

  boolean startsTurn(Chunk chunk) {
    return chunk.bos() && !isOpen();
  }

  /// Moves on by one chunk of speech or control, and says whether it belongs to a turn.
  boolean take(Chunk chunk) {
    boolean audio = chunk.part() != null;
    if (startsTurn(chunk)) {
      open(chunk);
      state = State.ROUTE_OPEN;
    } else if (!audio && !chunk.bos() && !chunk.eos()) {
      return false;
    } else if (state == State.AUDIO_ENDED && !audio && owns(chunk)) {
      state = State.IDLE;
      return false;
    } else {
      check(chunk, audio);
    }
    if (chunk.part() instanceof Chunk.Audio part) {
      checkFormat(part.format());
      state = State.AUDIO_OPEN;
    }
    if (chunk.eos()) {
      end();
      state = audio ? State.AUDIO_ENDED : State.IDLE;
    }
    return true;
  }

  /// Ends the turn with no EOS.
  void abandon() {
    end();
    state = State.IDLE;
  }

  private void check(Chunk chunk, boolean audio) {
    if (!isOpen()) {
      throw invalid(
          "Push-to-talk got " + (chunk.eos() ? "an EOS" : "audio") + " with no turn open");
    }
    if (chunk.bos() && !(audio && state == State.ROUTE_OPEN && owns(chunk))) {
      throw invalid("Push-to-talk got a second BOS during turn " + id());
    }
    if (!owns(chunk)) {
      throw invalid("Push-to-talk got route " + chunk.streamId() + " during turn " + id());
    }
  }
}
