package dev.antiphon.providers.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.local.LocalRecognition;
import dev.antiphon.providers.internal.local.LocalSynthesis;
import dev.antiphon.providers.internal.local.store.ModelCache;
import dev.antiphon.providers.internal.local.store.ModelFolder;
import dev.antiphon.providers.internal.local.store.ModelStore;
import dev.antiphon.providers.internal.speech.BatchRecognizer;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// English recognition and synthesis in this process, on ONNX Runtime.
///
/// Each model is downloaded if need be, loaded and warmed when it is first asked for, which takes
/// seconds. Two threads may ask for the two models at once. One instance serves every call.
///
/// Inference runs on this object's own platform threads. When they cannot keep up, a route fails
/// with the retryable code `busy`.
public final class LocalSpeech implements AutoCloseable {
  private final ModelStore store;
  private final @Nullable Path dictionary;
  private final LocalRecognition recognition = new LocalRecognition();
  private final LocalSynthesis synthesis = new LocalSynthesis();

  private LocalSpeech(ModelStore store, @Nullable Path dictionary) {
    this.store = store;
    this.dictionary = dictionary;
  }

  public static Builder builder() {
    return new Builder();
  }

  /// The recogniser, which takes whole utterances.
  ///
  /// @throws IllegalStateException with the cause and the fix, if the model cannot be had
  public Recognizer recognizer() {
    try {
      recognition.load(store);
      return new BatchRecognizer(recognition);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /// The synthesiser, which has one voice and gives PCM at 22,050 Hz.
  ///
  /// @throws IllegalStateException with the cause and the fix, if the model cannot be had
  public Synthesizer synthesizer() {
    requireLibrary("com.sun.speech.freetts.lexicon.LetterToSound", "net.sf.sociaal:freetts");
    try {
      return synthesis.load(store, dictionary);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static IllegalStateException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("Interrupted while loading a speech model", cause);
  }

  private static void requireLibrary(String className, String artifact) {
    try {
      Class.forName(className, false, LocalSpeech.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          "Local speech needs the dependency dev.antiphon:antiphon-local-speech, which brings "
              + artifact,
          e);
    }
  }

  /// Fails the requests under way, ends the threads and frees the models.
  @Override
  public void close() {
    recognition.close();
    synthesis.close();
  }

  /// Says where the models come from.
  public static final class Builder {
    private @Nullable Path modelDirectory;
    private @Nullable Path dictionary;
    private PrintStream progress = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);

    private Builder() {}

    /// Reads the models from this folder and downloads nothing. Otherwise they are cached in
    /// `$XDG_CACHE_HOME/antiphon` or `~/.cache/antiphon`.
    public Builder modelDirectory(Path folder) {
      modelDirectory = folder;
      return this;
    }

    /// Pronunciations in CMUdict's format, which come before the bundled ones.
    public Builder dictionary(Path file) {
      dictionary = file;
      return this;
    }

    /// Where downloads show their progress. By default they show none.
    public Builder progress(PrintStream out) {
      progress = out;
      return this;
    }

    /// Downloads and loads nothing yet.
    ///
    /// @throws IllegalStateException if ONNX Runtime is not on the class path
    public LocalSpeech build() {
      requireLibrary("ai.onnxruntime.OrtEnvironment", "com.microsoft.onnxruntime:onnxruntime");
      return new LocalSpeech(
          modelDirectory == null
              ? ModelCache.of(System.getenv(), progress)
              : new ModelFolder(modelDirectory),
          dictionary);
    }
  }
}
