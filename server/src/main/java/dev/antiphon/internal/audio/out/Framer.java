package dev.antiphon.internal.audio.out;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.FrameEncoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.OpusPackets;
import dev.antiphon.media.internal.codec.PcmSink;
import dev.antiphon.media.internal.pacing.Epoch;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SpeechStream;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// The playback thread's work: decodes and resamples synthesised audio, cuts it into frames in the
/// client's format, and marks where sentences begin and end.
///
/// Opus packets for a client that takes Opus pass through untouched, unless it needs one length.
///
/// Each sentence is flushed to its last sample, so its end falls on a frame boundary.
final class Framer implements AutoCloseable {
  /// Longer than any pause; a client that stops reading is closed well before.
  private static final Duration ROOM_TIMEOUT = Duration.ofMinutes(5);

  private final Outbox outbox;
  private final Epoch epochs;
  private final OpusCodec opus;
  private final FramePool frames;
  private final PcmSink sink = this::gather;

  private @Nullable Encoding encoding;
  private @Nullable Decoding decoding;
  private @Nullable Cue unannounced;
  private int epoch;
  private boolean audible;
  private short[] pcm = new short[0];
  private int gathered;

  private record Encoding(AudioFormat format, FrameEncoder encoder) {}

  private record Decoding(AudioFormat format, AudioDecoder decoder) {}

  Framer(Outbox outbox, Epoch epochs, OpusCodec opus, FramePool frames) {
    this.outbox = outbox;
    this.epochs = epochs;
    this.opus = opus;
    this.frames = frames;
  }

  void play(Utterance utterance, int ofEpoch) throws InterruptedException {
    Failure failure = null;
    try {
      prepareEncoder(utterance.play().format(), ofEpoch);
      playSentences(utterance);
    } catch (RuntimeException e) {
      failure = Failure.of(e);
    } finally {
      closeDecoder();
    }
    if (epochs.isCurrent(epoch)) {
      queue(new Cue(Cue.Kind.UTTERANCE_ENDS, utterance, epoch, "", failure));
    }
  }

  private void prepareEncoder(AudioFormat format, int ofEpoch) {
    boolean afterBargeIn = ofEpoch != epoch;
    epoch = ofEpoch;
    audible = false;
    gathered = 0;
    if (encoding == null || !encoding.format().equals(format)) {
      close();
      int millis = outbox.clientOpusPacketMillis();
      FrameEncoder encoder =
          isOpus(format) && millis > 0
              ? FrameEncoder.opus(opus, millis)
              : FrameEncoder.open(format, opus);
      encoding = new Encoding(format, encoder);
      pcm = new short[encoder.frameSamples()];
    } else if (afterBargeIn) {
      encoding.encoder().reset();
    }
  }

  private void playSentences(Utterance utterance) throws InterruptedException {
    boolean inSentence = false;
    for (SpeechStream.Part part; (part = utterance.speech().next()) != null; ) {
      if (!inSentence) {
        String caption = Objects.requireNonNullElse(utterance.captions().get(), "");
        unannounced = new Cue(Cue.Kind.SENTENCE_BEGINS, utterance, epoch, caption, null);
      }
      inSentence = part instanceof SpeechStream.Audio;
      switch (part) {
        case SpeechStream.Audio audio -> decode(audio);
        case SpeechStream.SentenceEnd _ -> endSentence(utterance);
        case SpeechStream.SentenceCut _ -> cutSentence(utterance);
      }
    }
  }

  private void decode(SpeechStream.Audio audio) throws InterruptedException {
    if (isOpus(audio.format())
        && isOpus(requireNonNull(encoding).format())
        && outbox.clientOpusPacketMillis() == 0) {
      passThrough(audio.bytes());
      return;
    }
    if (decoding == null || !decoding.format().equals(audio.format())) {
      closeDecoder();
      int rate = requireNonNull(encoding).encoder().rate();
      decoding =
          new Decoding(audio.format(), AudioDecoder.open(audio.format(), rate, opus, frames));
    }
    if (!audible) {
      outbox.holdForBurst();
    }
    try {
      decoding.decoder().decode(audio.bytes(), 0, audio.bytes().length, sink);
    } finally {
      outbox.releaseBurst(); // Never wait for the synthesiser's next chunk.
    }
  }

  /// The decoder may hold part of a sample or a packet, which the next sentence must not get.
  private void cutSentence(Utterance utterance) throws InterruptedException {
    closeDecoder();
    if (unannounced != null && gathered == 0) {
      gather(new short[pcm.length], 0, pcm.length); // Every sentence has a frame.
    }
    endSentence(utterance);
  }

  private void endSentence(Utterance utterance) throws InterruptedException {
    if (decoding != null) {
      decoding.decoder().finish(sink);
    }
    if (gathered > 0) {
      encodeFrame();
    }
    if (unannounced != null) {
      throw new StreamException("The synthesiser gave no audio for a sentence");
    }
    queue(new Cue(Cue.Kind.SENTENCE_ENDS, utterance, epoch, "", null));
  }

  private void gather(short[] samples, int offset, int count) throws InterruptedException {
    for (int done = 0; done < count; ) {
      int taken = Math.min(count - done, pcm.length - gathered);
      System.arraycopy(samples, offset + done, pcm, gathered, taken);
      gathered += taken;
      done += taken;
      if (gathered == pcm.length) {
        encodeFrame();
      }
    }
  }

  private static boolean isOpus(AudioFormat format) {
    return format.encoding() == AudioFormat.Encoding.OPUS;
  }

  private void passThrough(byte[] packet) throws InterruptedException {
    int micros = OpusPackets.micros(packet, 0, packet.length);
    Frame frame = nextFrame();
    frame.copyFrom(packet, 0, packet.length);
    stampAndQueue(frame, micros);
  }

  private void encodeFrame() throws InterruptedException {
    Frame frame = nextFrame();
    int micros;
    try {
      micros = requireNonNull(encoding).encoder().encode(pcm, gathered, frame);
    } catch (RuntimeException e) {
      frame.release();
      throw e;
    }
    gathered = 0;
    stampAndQueue(frame, micros);
  }

  private Frame nextFrame() throws InterruptedException {
    if (!epochs.isCurrent(epoch)) {
      throw Chunk.Failure.INTERRUPTED.toException();
    }
    if (unannounced != null) {
      queue(unannounced);
      unannounced = null;
    }
    return frames.acquire();
  }

  private void stampAndQueue(Frame frame, int micros) throws InterruptedException {
    frame.stamp(micros, epoch);
    try {
      queue(frame);
      audible = true;
    } catch (InterruptedException | RuntimeException e) {
      frame.release();
      throw e;
    }
  }

  private void queue(Object frameOrCue) throws InterruptedException {
    if (!outbox.offer(frameOrCue, ROOM_TIMEOUT)) {
      throw new StreamException("Playback was held for too long");
    }
  }

  private void closeDecoder() {
    if (decoding != null) {
      decoding.decoder().close();
      decoding = null;
    }
  }

  @Override
  public void close() {
    if (encoding != null) {
      encoding.encoder().close();
      encoding = null;
    }
  }
}
