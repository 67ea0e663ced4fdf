package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.local.english.Phonemizer;
import dev.antiphon.providers.internal.local.store.ModelStore;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Speaks text with Piper, a clause at a time: a run gives no audio until its end, so a short one
/// starts the reply sooner.
public final class LocalSynthesis implements AutoCloseable {
  private static final AudioFormat FORMAT = AudioFormat.pcm(Piper.RATE);
  private static final int MAX_SEGMENT_CHARS = 400;

  private final HostedModel<Models> hosted = new HostedModel<>("synthesiser");

  private record Models(Phonemizer phonemizer, Piper piper) implements AutoCloseable {
    @Override
    public void close() throws OrtException {
      piper.close();
    }
  }

  private final class Voice extends SegmentSynthesizer {
    Voice(double speed) {
      super(
          (segment, scope, out) -> LocalSynthesis.this.speak(segment, speed, scope, out),
          MAX_SEGMENT_CHARS);
    }

    @Override
    public Synthesizer withVoice(String voice, double speed) {
      if (!(speed >= 0.25 && speed <= 1.5)) {
        throw new IllegalArgumentException("Speed must be from 0.25 to 1.5, not " + speed);
      }
      return new Voice(speed);
    }
  }

  private void speak(String segment, double speed, Scope scope, SynthesisSession.AudioOut out)
      throws InterruptedException {
    if (!Phonemizer.canRead(segment)) {
      String message =
          "The local voice speaks only English, and this text is in another script. Choose"
              + " another VOICEAGENT_TTS_PROVIDER for it.";
      throw Failure.of(Failure.Kind.BAD_REQUEST, "unsupported_language", message)
          .naming(Set.of(Failure.Parameter.LANGUAGE))
          .toException();
    }
    for (String clause : hosted.get().phonemizer.clauses(segment)) {
      out.audio(FORMAT, hosted.run(scope, (models, run) -> models.piper.speak(clause, speed, run)));
    }
  }

  /// Finds, loads and warms the model, unless that is done.
  ///
  /// @param dictionary pronunciations that come before the bundled ones
  public Synthesizer load(ModelStore store, @Nullable Path dictionary) throws InterruptedException {
    hosted.load(
        () -> {
          Path voice = store.locate(Piper.VOICE);
          Path config = store.locate(Piper.CONFIG);
          return run -> warmed(new Phonemizer(dictionary), new Piper(voice, config), run);
        });
    return new Voice(1);
  }

  private static Models warmed(Phonemizer phonemizer, Piper piper, RunOptions run)
      throws OrtException {
    try {
      // A digit, so that the rules for numbers are loaded too.
      piper.speak(phonemizer.clauses("2.").getFirst(), 1, run);
      return new Models(phonemizer, piper);
    } catch (OrtException e) {
      piper.close();
      throw e;
    }
  }

  @Override
  public void close() {
    hosted.close();
  }
}
