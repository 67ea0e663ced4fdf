package dev.antiphon.internal.call.stages;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Phrases;
import dev.antiphon.internal.call.Phrase;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.internal.call.Voice;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.SpeechStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// The server's own phrases as audio, for all calls. They are recorded while synthesis works, so
/// that they can be played when it does not. A phrase with no recording is played from the jar, in
/// English.
///
/// **Threads.** Any thread. Recordings are made on threads of their own.
///
/// **When full.** The recording that was used longest ago is dropped.
public final class PhraseRecordings implements AutoCloseable {
  public static final AudioFormat FORMAT = AudioFormat.pcm(16_000);

  private static final int MAX_RECORDINGS = 96;

  /// How long after it was first asked for a recording is waited for.
  private static final long WAIT_NANOS = 1_000_000_000L;

  /// Speaks a text outside any call.
  @FunctionalInterface
  public interface Recorder {
    /// Returns samples in [#FORMAT], or throws a [RuntimeException], within a deadline.
    byte[] record(String text, Voice voice, Tier tier) throws InterruptedException;
  }

  private record Key(String text, Voice voice) {}

  private static final class Recording {
    final long askedNanos = System.nanoTime();
    final CountDownLatch tried = new CountDownLatch(1);
    final AtomicBoolean busy = new AtomicBoolean();
    volatile long retryNanos = askedNanos;
    volatile byte @Nullable [] pcm;

    /// Whose voice it has, once it has one.
    volatile @Nullable Tier tier;
  }

  private final Recorder recorder;
  private final List<Tier> tiers;
  private final Duration retryDelay;
  private final Scope scope = new Scope();
  private final SequencedMap<Key, Recording> recordings = new LinkedHashMap<>(16, 0.75f, true);

  /// A recording that is missing, or has the fallback's voice, is tried again after `retryDelay`.
  public PhraseRecordings(Recorder recorder, List<Tier> tiers, Duration retryDelay) {
    this.tiers = tiers;
    this.retryDelay = retryDelay;
    this.recorder = recorder;
  }

  /// Starts on those that are missing, one after another, as they are likely to be needed.
  public void prepare(Phrases phrases, Voice voice) {
    var missing = new LinkedHashMap<Key, Recording>();
    for (Phrase.Kind kind : Phrase.Kind.values()) {
      var key = new Key(kind.of(phrases).text(), voice);
      Recording recording = find(key);
      if (recording.tier != Tier.PRIMARY
          && System.nanoTime() - recording.retryNanos >= 0
          && recording.busy.compareAndSet(false, true)) {
        missing.put(key, recording);
      }
    }
    if (!missing.isEmpty()) {
      scope.fork("phrases", () -> record(missing));
    }
  }

  private synchronized Recording find(Key key) {
    Recording recording = recordings.computeIfAbsent(key, _ -> new Recording());
    if (recordings.size() > MAX_RECORDINGS) {
      recordings.pollFirstEntry();
    }
    return recording;
  }

  private void record(Map<Key, Recording> missing) throws InterruptedException {
    for (Map.Entry<Key, Recording> each : missing.entrySet()) {
      Recording recording = each.getValue();
      try {
        record(each.getKey(), recording);
      } finally {
        recording.retryNanos = System.nanoTime() + retryDelay.toNanos();
        recording.tried.countDown();
        recording.busy.set(false);
      }
    }
  }

  private void record(Key key, Recording recording) throws InterruptedException {
    for (Tier tier : tiers) {
      try {
        if (recording.tier != tier) {
          recording.pcm = recorder.record(key.text(), key.voice(), tier);
          recording.tier = tier;
        }
        return;
      } catch (RuntimeException _) {
        // The calls' own sentences fail too, and say why.
      }
    }
  }

  /// The phrase as one sentence. Its reader may wait a moment for a recording that is being made.
  SpeechStream play(Phrase phrase, Voice voice) {
    Recording recording = find(new Key(phrase.text(), voice));
    var played = new AtomicBoolean();
    return () ->
        played.getAndSet(true) ? new SpeechStream.SentenceEnd() : audioOf(phrase, recording);
  }

  private static SpeechStream.Audio audioOf(Phrase phrase, Recording recording)
      throws InterruptedException {
    if (recording.busy.get()) {
      long leftNanos = recording.askedNanos + WAIT_NANOS - System.nanoTime();
      var _ = recording.tried.await(leftNanos, TimeUnit.NANOSECONDS);
    }
    byte[] pcm = recording.pcm;
    if (pcm != null) {
      return new SpeechStream.Audio(FORMAT, pcm);
    }
    String name = phrase.kind().name().toLowerCase(Locale.ROOT) + ".ogg";
    try (InputStream file = requireNonNull(PhraseRecordings.class.getResourceAsStream(name))) {
      return new SpeechStream.Audio(
          AudioFormat.of(AudioFormat.Encoding.OGG_OPUS), file.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    scope.close();
  }
}
