package dev.antiphon.providers.testing;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import dev.antiphon.media.internal.codec.Resampler;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.local.LocalSpeech;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/// The real local models for tests, loaded once in a JVM. A test is skipped if they cannot be had.
public final class LocalModels {
  private static LocalSpeech speech;
  private static String unavailable;

  private LocalModels() {}

  /// Both models, loaded. Tests share it, so none may close it.
  public static synchronized LocalSpeech speech() {
    if (speech == null && unavailable == null) {
      load();
    }
    Prerequisites.require(speech != null, "Local speech (" + unavailable + ")");
    return speech;
  }

  /// A builder that reads `VOICEAGENT_MODEL_DIR` if that is set, and otherwise the user's cache.
  public static LocalSpeech.Builder builder() {
    var builder = LocalSpeech.builder().progress(System.err);
    String folder = System.getenv("VOICEAGENT_MODEL_DIR");
    return folder == null ? builder : builder.modelDirectory(Path.of(folder));
  }

  private static void load() {
    LocalSpeech loading = builder().build();
    var voice = CompletableFuture.runAsync(loading::synthesizer, Thread::startVirtualThread);
    var ear = CompletableFuture.runAsync(loading::recognizer, Thread::startVirtualThread);
    try {
      CompletableFuture.allOf(voice, ear).join();
      speech = loading;
    } catch (CompletionException e) {
      loading.close();
      // A model that is there and does not load is a failure, not a reason to skip.
      if (!String.valueOf(e.getMessage()).contains("VOICEAGENT_MODEL_DIR")) {
        throw e;
      }
      unavailable = e.getCause().getMessage();
    }
  }

  /// The text spoken by the local voice, as mono samples at the given rate.
  public static short[] speak(String text, int rate) throws InterruptedException {
    var pcm = new ByteArrayOutputStream();
    Chunk route = Chunk.route("spoken", Chunk.Role.MODEL, "", Chunk.ASSISTANT);
    for (Chunk chunk : run(speech().synthesizer(), route.text(text))) {
      if (chunk.part() instanceof Chunk.Audio audio) {
        pcm.writeBytes(audio.bytes());
      }
    }
    return resample(Pcm.toSamples(pcm.toByteArray()), rate);
  }

  private static short[] resample(short[] spoken, int rate) throws InterruptedException {
    var bytes = new ByteArrayOutputStream();
    PcmSink out = (samples, offset, count) -> bytes.writeBytes(Pcm.toBytes(samples, offset, count));
    var resampler = new Resampler(22_050, rate);
    resampler.process(spoken, 0, spoken.length, out);
    resampler.flush(out);
    return Pcm.toSamples(bytes.toByteArray());
  }

  /// What the local recogniser hears in mono samples, in the form of [#words].
  public static String hear(short[] pcm, int rate) throws InterruptedException {
    return words(transcribe(pcm, rate));
  }

  /// What the local recogniser hears in mono samples, as it writes it.
  public static String transcribe(short[] pcm, int rate) throws InterruptedException {
    var text = new StringBuilder();
    Chunk route = Chunk.route("heard", Chunk.Role.USER, "", "");
    for (Chunk chunk :
        run(
            speech().recognizer(),
            route.audio(AudioFormat.pcm(rate), Pcm.toBytes(pcm, 0, pcm.length)))) {
      if (chunk.part() instanceof Chunk.Text part) {
        text.append(part.text());
      }
    }
    return text.toString();
  }

  /// The text in lower case, without punctuation.
  public static String words(String text) {
    return text.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}']+", " ").strip();
  }

  /// All that a transformer answers to a route of one chunk.
  ///
  /// @throws StreamException if the route fails
  public static List<Chunk> run(Transformer transformer, Chunk only) throws InterruptedException {
    try (var scope = new Scope()) {
      ChunkStream output = transformer.transform(scope, ChunkStream.of(only.beginning().ending()));
      var chunks = new ArrayList<Chunk>();
      for (Chunk chunk; (chunk = output.next()) != null; ) {
        if (chunk.failure() instanceof Chunk.Failure(String message, String code, boolean retry)) {
          throw new StreamException(message, code, retry, null);
        }
        chunks.add(chunk);
      }
      return chunks;
    }
  }
}
