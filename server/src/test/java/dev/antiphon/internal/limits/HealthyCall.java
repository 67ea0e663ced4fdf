package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.ScriptedSpeech;
import java.net.URI;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/// A caller with an open microphone, who speaks again as soon as each answer is over.
final class HealthyCall implements AutoCloseable {
  private static final int BYTES_PER_MILLI = 48;
  private static final int FRAME_MILLIS = 20;
  private static final int FRAME_BYTES = FRAME_MILLIS * BYTES_PER_MILLI;

  /// Half a second, in which the end of a reply is played.
  private static final int PAUSE_FRAMES = 25;

  private final RealtimeTestClient client;
  private final byte[] speech;
  private final FutureTask<Void> microphone = new FutureTask<>(this::talk, null);
  private volatile boolean closed;
  private volatile int answers;

  // Guarded by this.
  private long lastAudioNanos;
  private long playedOutNanos;
  private long longestGapNanos;
  private long starvedNanos;

  HealthyCall(URI url, String key) throws Exception {
    short[] samples = AudioFiles.read(ScriptedSpeech.hello(), ScriptedSpeech.RATE);
    speech = Pcm.toBytes(samples, 0, samples.length);
    client = RealtimeTestClient.connect(url, Map.of("Authorization", "Bearer " + key));
    client.watch(this::onEvent, this::onAudio);
    Thread.ofPlatform().daemon().start(microphone);
  }

  private void talk() {
    int heard = 0;
    int frame = 0;
    for (long due = System.nanoTime(); !closed; due += FRAME_MILLIS * 1_000_000L) {
      LockSupport.parkNanos(due - System.nanoTime());
      if (answers > heard) {
        heard = answers;
        frame = -PAUSE_FRAMES;
      }
      int at = frame++ * FRAME_BYTES;
      boolean speaking = at >= 0 && at < speech.length;
      client.append(
          speaking ? Arrays.copyOfRange(speech, at, at + FRAME_BYTES) : new byte[FRAME_BYTES]);
    }
  }

  private synchronized void onEvent(JsonNode event) {
    if (event.get("type").asText().equals("response.done")) {
      lastAudioNanos = 0;
      answers = answers + 1;
    }
  }

  /// Models a listener who starts playing at a reply's first audio.
  private synchronized void onAudio(byte[] audio) {
    long now = System.nanoTime();
    if (lastAudioNanos != 0) {
      longestGapNanos = Math.max(longestGapNanos, now - lastAudioNanos);
      starvedNanos += Math.max(0, now - playedOutNanos);
    }
    lastAudioNanos = now;
    playedOutNanos = Math.max(playedOutNanos, now) + audio.length * 1_000_000L / BYTES_PER_MILLI;
  }

  /// Waits for one more answer, and checks that every one so far was whole.
  void assertGoesOn() throws InterruptedException {
    int before = answers;
    Eventually.until("the healthy call is answered", () -> answers > before);
    assertThat(client.events("error")).isEmpty();
    for (JsonNode done : client.events("response.done")) {
      assertThat(done.at("/response/status").asText()).isEqualTo("completed");
      assertThat(client.audio(done.at("/response/output/0/id").asText()))
          .hasSize(SmallServer.SENTENCES * ScriptedSpeech.BEEP_SAMPLES * 2);
    }
  }

  void awaitStartOfReply() throws InterruptedException {
    int before = answers;
    Eventually.until("a reply begins", () -> answers > before && isPlaying());
  }

  private synchronized boolean isPlaying() {
    return lastAudioNanos != 0;
  }

  /// Since it was last asked.
  synchronized String pace() {
    String pace =
        longestGapNanos == 0
            ? "no reply was playing"
            : "longest gap %d ms, starved %d ms"
                .formatted(longestGapNanos / 1_000_000, starvedNanos / 1_000_000);
    longestGapNanos = 0;
    starvedNanos = 0;
    return pace;
  }

  @Override
  public void close() throws Exception {
    closed = true;
    try (client) {
      microphone.get(1, TimeUnit.MINUTES);
    }
  }
}
