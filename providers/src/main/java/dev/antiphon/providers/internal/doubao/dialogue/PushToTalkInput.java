package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.InputRoute;

/// The legal order of push-to-talk input: a BOS, audio, an EOS. A route and its audio channel may
/// each have their own pair. Anything else is the caller's bug, and ends the transform.
final class PushToTalkInput {
  private enum State {
    UP,
    /// Pressed by a route BOS, which an audio BOS may follow.
    ROUTE_DOWN,
    DOWN,
    /// Released by a channel's EOS, which a route EOS may follow.
    CHANNEL_UP
  }

  private final InputRoute route = new InputRoute();
  private State state = State.UP;

  String id() {
    return route.id();
  }

  boolean isDown() {
    return route.isOpen();
  }

  boolean owns(Chunk chunk) {
    return route.owns(chunk);
  }

  /// Whether the chunk starts a turn.
  boolean isPress(Chunk chunk) {
    return chunk.bos() && !isDown();
  }

  /// Moves on by one chunk of speech or control, and says whether it belongs to a turn.
  boolean take(Chunk chunk) {
    boolean audio = chunk.part() != null;
    if (isPress(chunk)) {
      route.open(chunk);
      state = State.ROUTE_DOWN;
    } else if (!audio && !chunk.bos() && !chunk.eos()) {
      return false;
    } else if (state == State.CHANNEL_UP && !audio && owns(chunk)) {
      state = State.UP;
      return false;
    } else {
      check(chunk, audio);
    }
    if (chunk.part() instanceof Chunk.Audio part) {
      route.checkFormat(part.format());
      state = State.DOWN;
    }
    if (chunk.eos()) {
      route.end();
      state = audio ? State.CHANNEL_UP : State.UP;
    }
    return true;
  }

  /// Lets go with no EOS.
  void release() {
    route.end();
    state = State.UP;
  }

  private void check(Chunk chunk, boolean audio) {
    if (!isDown()) {
      throw InputRoute.invalid(
          "Push-to-talk got " + (chunk.eos() ? "an EOS" : "audio") + " with no turn open");
    }
    if (chunk.bos() && !(audio && state == State.ROUTE_DOWN && owns(chunk))) {
      throw InputRoute.invalid("Push-to-talk got a second BOS during turn " + id());
    }
    if (!owns(chunk)) {
      throw InputRoute.invalid(
          "Push-to-talk got route " + chunk.streamId() + " during turn " + id());
    }
  }
}
