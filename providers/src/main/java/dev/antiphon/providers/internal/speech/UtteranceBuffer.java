package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.BadAudioException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// One utterance's audio, decoded as it arrives and kept for a batch engine.
final class UtteranceBuffer implements AutoCloseable {
  private static final int MAX_SAMPLES = 600 * RecognitionEngine.RATE;

  private final AudioFormat format;
  private @Nullable AudioDecoder decoder;
  private short[] samples = new short[0];
  private int count;

  UtteranceBuffer(AudioFormat format) {
    this.format = format;
  }

  void add(Chunk.Audio audio) throws InterruptedException {
    if (!audio.format().equals(format)) {
      throw new BadAudioException("The audio changed from " + format + " to " + audio.format());
    }
    if (audio.bytes().length == 0) {
      return;
    }
    if (decoder == null) {
      decoder = AudioDecoder.open(format, RecognitionEngine.RATE);
      if (format.equals(AudioFormat.pcm(RecognitionEngine.RATE))) { // Often the whole utterance.
        samples = new short[Math.min(MAX_SAMPLES, audio.bytes().length / 2)];
      }
    }
    decoder.decode(audio.bytes(), 0, audio.bytes().length, this::keep);
  }

  /// Gives the engine all the samples, the decoder's tail included.
  String transcribe(RecognitionEngine engine, Scope scope) throws InterruptedException {
    if (decoder != null) {
      decoder.finish(this::keep);
    }
    short[] all = count == samples.length ? samples : Arrays.copyOf(samples, count);
    try (Scope request = scope.child()) {
      return count == 0 ? "" : engine.transcribe(all, request);
    }
  }

  @Override
  public void close() {
    if (decoder != null) {
      decoder.close();
    }
  }

  private void keep(short[] more, int offset, int added) {
    if (count + added > MAX_SAMPLES) {
      throw new StreamException("The utterance is over ten minutes long", "too_long", false, null);
    }
    if (count + added > samples.length) {
      samples = Arrays.copyOf(samples, Math.min(MAX_SAMPLES, 2 * (count + added)));
    }
    System.arraycopy(more, offset, samples, count, added);
    count += added;
  }
}
