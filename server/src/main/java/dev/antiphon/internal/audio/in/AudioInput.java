package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import java.io.ByteArrayOutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Decodes a client's audio to 16 kHz, for the tape and the voice detector.
///
/// **Threads.** The reader's, except where a method says otherwise.
public final class AudioInput implements AutoCloseable {
  /// The most that is written before the reader may have to wait for the detector.
  private static final int SLICE_SAMPLES = 1024;

  private final CallResources call;
  private final Tape tape;

  private final DetectorLane lane;
  private final PcmSink sink = this::write;
  private AudioFormat format;
  private AudioDecoder decoder;
  private volatile @Nullable GateSettings gate;
  private long pushedFrom = -1;
  private boolean justCut;

  public AudioInput(
      CallResources call,
      VoiceDetector detector,
      Tape tape,
      AudioFormat format,
      @Nullable GateSettings gate) {
    this.call = call;
    this.tape = tape;
    this.format = format;
    lane = detector.openLane(call, tape);
    decoder = openDecoder(format);
    applyGate(gate);
    call.scope().own(tape::close);
    call.scope().own(lane::wakeReader);
  }

  private AudioDecoder openDecoder(AudioFormat of) {
    return AudioDecoder.open(of, Samples.RATE, call.opus(), call.frames());
  }

  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    decoder.decode(audio, offset, length, sink);
  }

  private void write(short[] samples, int offset, int count) throws InterruptedException {
    if (justCut) { // The command that made the cut has been posted, and may not have been handled.
      justCut = false;
      tape.fence();
      call.inbox().afterHandled(tape::liftFence);
    }
    for (int done = 0; done < count && !call.scope().isCancelled(); done += SLICE_SAMPLES) {
      int slice = Math.min(SLICE_SAMPLES, count - done);
      if (gate == null) {
        writePushed(samples, offset + done, slice);
      } else {
        tape.write(samples, offset + done, slice);
        lane.extend(slice);
      }
    }
  }

  private void writePushed(short[] samples, int offset, int count) throws InterruptedException {
    long position = tape.position();
    if (pushedFrom < 0) {
      pushedFrom = position;
      tape.hold(position);
      call.inbox().post(new Input.AudioBegan(position));
    }
    if (position + count - pushedFrom > Samples.MAX_INPUT) {
      throw Tape.full("The input buffer holds six minutes of audio. Commit or clear it.");
    }
    tape.write(samples, offset, count);
    tape.publish(position + count);
  }

  public void useFormat(AudioFormat changed) throws InterruptedException {
    if (!changed.equals(format)) {
      flushDecoder();
      decoder.close();
      format = changed;
      decoder = openDecoder(changed);
    }
  }

  /// Detects speech with these settings or, given null, keeps all audio until it is cut. Returns
  /// the position from which they hold.
  public long useGate(@Nullable GateSettings changed) throws InterruptedException {
    if (!Objects.equals(changed, gate)) {
      if (changed == null || gate == null) {
        cut();
      }
      lane.catchUp();
      applyGate(changed);
    }
    return tape.position();
  }

  private void applyGate(@Nullable GateSettings changed) {
    gate = changed;
    if (changed != null) {
      tape.keepPast(changed.prefixSamples() + CallerGate.ONSET_LAG_SAMPLES);
      lane.configure(changed);
    }
  }

  /// Ends the audio so far, for a commit or a clear, and returns its position. Every speech event
  /// up to there has been posted, and speech that goes on will start anew.
  public long cut() throws InterruptedException {
    flushDecoder();
    lane.catchUp();
    lane.forgetSpeech();
    justCut = true;
    pushedFrom = -1;
    long position = tape.position();
    tape.limitHold(position);
    return position;
  }

  /// Like [#cut], for a client that says that the caller has spoken. Quiet speech that was still in
  /// doubt is then taken for theirs.
  public long cutTurn() throws InterruptedException {
    flushDecoder();
    lane.catchUp();
    lane.judgeHeldSpeech();
    return cut();
  }

  private void flushDecoder() throws InterruptedException {
    try {
      decoder.finish(sink);
    } catch (StreamException _) {
      // A millisecond of filter tail found the buffer full. The commit that empties it must work.
    }
  }

  /// Decodes a recording that is no part of the live input. It counts against the call's memory
  /// until [Tape#releaseClip].
  ///
  /// @throws StreamException if it is corrupt or too long, or there is no room
  public byte[] decodeClip(Chunk.Audio clip) throws InterruptedException {
    var pcm = new ByteArrayOutputStream();
    PcmSink collect =
        (samples, offset, count) -> {
          if (pcm.size() / 2 + count > Samples.MAX_INPUT) {
            throw Tape.full("An item may hold six minutes of audio.");
          }
          pcm.writeBytes(Pcm.toBytes(samples, offset, count));
        };
    try (AudioDecoder clipDecoder = openDecoder(clip.format())) {
      clipDecoder.decode(clip.bytes(), 0, clip.bytes().length, collect);
      clipDecoder.finish(collect);
    }
    if (!tape.holdClip(pcm.size() / 2)) {
      throw Tape.full(HeapShare.REFUSAL);
    }
    return pcm.toByteArray();
  }

  /// Any thread: how long no audio has come for the detector.
  public long stalledMillis() {
    return lane.stalledMillis();
  }

  /// Any thread: how long the server has been late to hear audio that has come, or 0.
  public long lagMillis() {
    return gate == null ? 0 : lane.lagMillis();
  }

  /// Any thread: ends speech whose audio has stopped coming.
  public void endSpeech() {
    lane.endSpeech();
  }

  @Override
  public void close() {
    decoder.close();
  }
}
