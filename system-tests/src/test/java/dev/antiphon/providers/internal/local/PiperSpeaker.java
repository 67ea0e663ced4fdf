package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.internal.local.english.Phonemizer;
import dev.antiphon.providers.internal.local.store.ModelCache;
import dev.antiphon.providers.internal.local.store.ModelFile;

/// A Piper voice that plays a caller. Its files are downloaded to the user's model cache.
public final class PiperSpeaker implements AutoCloseable {
  public static final int RATE = Piper.RATE;

  private final Phonemizer phonemizer = new Phonemizer(null);
  private final Piper piper;

  private PiperSpeaker(ModelFile voice, ModelFile config) throws Exception {
    var cache = ModelCache.of(System.getenv(), System.err);
    piper = new Piper(cache.locate(voice), cache.locate(config));
  }

  /// `ljspeech`, which is the local voice, `john` or `cori`.
  public static PiperSpeaker named(String name) throws Exception {
    return switch (name) {
      case "ljspeech" -> new PiperSpeaker(Piper.VOICE, Piper.CONFIG);
      case "john" ->
          new PiperSpeaker(
              file(
                  "en_US/john/medium/en_US-john-medium.onnx",
                  63_531_379,
                  "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988"),
              file(
                  "en_US/john/medium/en_US-john-medium.onnx.json",
                  4_965,
                  "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a"));
      case "cori" ->
          new PiperSpeaker(
              file(
                  "en_GB/cori/high/en_GB-cori-high.onnx",
                  114_219_352,
                  "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903"),
              file(
                  "en_GB/cori/high/en_GB-cori-high.onnx.json",
                  4_963,
                  "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec"));
      default -> throw new IllegalArgumentException("No voice is named " + name);
    };
  }

  private static ModelFile file(String path, long bytes, String sha256) {
    return new ModelFile(
        Piper.VOICE.repository(), Piper.VOICE.revision(), "en/" + path, bytes, sha256);
  }

  /// The text in one breath. No two takes are the same.
  public short[] speak(String text) throws OrtException {
    try (var run = new RunOptions()) {
      return Pcm.toSamples(piper.speak(String.join(" ", phonemizer.clauses(text)), 1, run));
    }
  }

  @Override
  public void close() throws OrtException {
    piper.close();
  }
}
