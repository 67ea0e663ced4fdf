package dev.antiphon.turns;

import java.util.List;

/// Works out what a client's speaker does with the first reply of a call, from when each message
/// came. It stops for good at `speech_started`, as stock clients do, and obeys the `antiphon.v1`
/// playback events. It has no delay of its own.
final class ModelledSpeaker {
  private long now;
  private long unplayed;
  private boolean started;
  private boolean paused;
  private boolean starved;
  private long lastSampleNanos;
  private int underruns;

  /// @param startUpMillis how much audio it waits for before it starts
  ModelledSpeaker(List<Arrival> arrivals, int startUpMillis) {
    for (Arrival arrival : arrivals) {
      playUntil(arrival.nanos());
      switch (arrival.type()) {
        case Arrival.AUDIO -> {
          underruns += starved ? 1 : 0;
          starved = false;
          unplayed += arrival.audioNanos();
          started |= unplayed >= startUpMillis * 1_000_000L;
        }
        case "antiphon.playback.paused" -> paused = true;
        case "antiphon.playback.resumed" -> paused = false;
        case "antiphon.playback.cleared", "input_audio_buffer.speech_started" -> {
          if (started) {
            return;
          }
        }
        default -> {}
      }
    }
    playUntil(now + unplayed);
  }

  private void playUntil(long nanos) {
    if (started && !paused && !starved) {
      long played = Math.min(unplayed, nanos - now);
      lastSampleNanos = played > 0 ? now + played : lastSampleNanos;
      starved = played < nanos - now;
      unplayed -= played;
    }
    now = nanos;
  }

  long lastSampleNanos() {
    return lastSampleNanos;
  }

  /// How often it ran out of audio and then got more.
  int underruns() {
    return underruns;
  }
}
