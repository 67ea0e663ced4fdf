package dev.antiphon.providers.internal.local;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.local.store.ModelStore;
import dev.antiphon.providers.internal.speech.RecognitionEngine;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/// Transcribes whole turns with Moonshine.
///
/// It finds the speech in a turn itself, because a push-to-talk turn has passed no voice detector.
public final class LocalRecognition implements RecognitionEngine, AutoCloseable {
  /// Noise, thumps and tones stay below this.
  private static final float SURELY_SPEECH = 0.5f;

  private final HostedModel<Models> hosted = new HostedModel<>("recogniser");

  private record Models(SileroVad vad, Moonshine moonshine) implements AutoCloseable {
    @Override
    public void close() throws OrtException {
      vad.close();
      moonshine.close();
    }
  }

  /// Finds, loads and warms the model, unless that is done.
  public void load(ModelStore store) throws InterruptedException {
    hosted.load(
        () -> {
          Path encoder = store.locate(Moonshine.ENCODER);
          Path decoder = store.locate(Moonshine.DECODER);
          Path tokenizer = store.locate(Moonshine.TOKENIZER);
          return run -> warmed(new Moonshine(encoder, decoder, tokenizer), run);
        });
  }

  private static Models warmed(Moonshine moonshine, RunOptions run) throws OrtException {
    var models = new Models(SileroVad.bundled(), moonshine);
    try {
      score(models.vad, new short[WINDOW_SAMPLES]);
      moonshine.transcribe(new short[WINDOW_SAMPLES], true, run);
      return models;
    } catch (OrtException e) {
      models.close();
      throw e;
    }
  }

  @Override
  public String transcribe(short[] pcm16k, Scope scope) throws InterruptedException {
    float[] scores = hosted.run(scope, (models, _) -> score(models.vad, pcm16k));
    boolean speech = IntStream.range(0, scores.length).anyMatch(i -> scores[i] >= SURELY_SPEECH);
    short[] heard = Passages.withoutSilence(pcm16k, scores);
    if (heard.length == 0) {
      return "";
    }
    var text = new StringJoiner(" ");
    for (short[] passage : Passages.split(heard)) {
      text.add(
          hosted.run(scope, (models, run) -> transcribe(models.moonshine, passage, speech, run)));
    }
    return text.toString().strip();
  }

  private static String transcribe(Moonshine moonshine, short[] pcm, boolean speech, RunOptions run)
      throws OrtException {
    Moonshine.Hypothesis heard = moonshine.transcribe(pcm, speech, run);
    return ShortSounds.correct(
        heard, pcm.length, pieces -> moonshine.probability(pcm, pieces, run));
  }

  private static float[] score(SileroVad vad, short[] pcm) {
    VoiceModel.State[] state = {vad.newState()};
    float[] scores = new float[Math.ceilDiv(pcm.length, WINDOW_SAMPLES)];
    float[] score = new float[1];
    for (int i = 0; i < scores.length; i++) {
      short[][] window = {Arrays.copyOfRange(pcm, i * WINDOW_SAMPLES, (i + 1) * WINDOW_SAMPLES)};
      synchronized (vad) {
        vad.score(state, window, 1, score);
      }
      scores[i] = score[0];
    }
    return scores;
  }

  @Override
  public void close() {
    hosted.close();
  }
}
