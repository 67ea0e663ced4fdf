package dev.antiphon.load;

import static dev.antiphon.load.SpeechClip.FRAME_SAMPLES;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/// The audio that every call repeats, as finished WebSocket frames of 20 ms each.
final class AudioCycle {
  static final long FRAME_NANOS = 20_000_000;

  private static final int FRAMES = 600;
  private static final int FRAMES_WITH_BARGE_IN = 900;
  private static final int BARGE_IN_AFTER_FRAMES = 125;
  private static final double NOISE_RMS = 32_768 * Math.pow(10, -50 / 20.0);
  private static final long SEED = 1;

  /// One time that the caller speaks.
  ///
  /// @param lastFrame the frame that holds the last sample of speech
  /// @param cutAfterFrames how long after it the caller speaks over the reply, or 0 for never
  record Utterance(int lastFrame, int cutAfterFrames) {}

  final boolean opus;
  final List<Utterance> utterances;

  private final ByteBuffer[] frames;
  private final int quietFrom;

  AudioCycle(SpeechClip speech, boolean bargeIns, boolean opus) {
    this.opus = opus;
    int last = speech.endFrame - 1;
    int second = last + BARGE_IN_AFTER_FRAMES - speech.startFrame;
    utterances =
        bargeIns
            ? List.of(new Utterance(last, BARGE_IN_AFTER_FRAMES), new Utterance(second + last, 0))
            : List.of(new Utterance(last, 0));
    short[] audio = roomNoise((bargeIns ? FRAMES_WITH_BARGE_IN : FRAMES) * FRAME_SAMPLES);
    for (Utterance utterance : utterances) {
      int start = (utterance.lastFrame() - last) * FRAME_SAMPLES;
      for (int i = 0; i < speech.samples.length; i++) {
        int sum = audio[start + i] + speech.samples[i];
        audio[start + i] = (short) Math.clamp(sum, Short.MIN_VALUE, Short.MAX_VALUE);
      }
    }
    quietFrom = (bargeIns ? second : 0) + speech.samples.length / FRAME_SAMPLES;
    List<short[]> pieces =
        IntStream.range(0, audio.length / FRAME_SAMPLES)
            .mapToObj(i -> Arrays.copyOfRange(audio, i * FRAME_SAMPLES, (i + 1) * FRAME_SAMPLES))
            .toList();
    frames =
        (opus ? packets(pieces) : appends(pieces))
            .stream()
                .map(frame -> ByteBuffer.allocateDirect(frame.remaining()).put(frame).flip())
                .toArray(ByteBuffer[]::new);
  }

  int length() {
    return frames.length;
  }

  Duration duration() {
    return Duration.ofNanos(frames.length * FRAME_NANOS);
  }

  /// The frame at this place in the cycle. All calls share it, on the driver's thread.
  ByteBuffer frame(int index) {
    return frames[index];
  }

  /// A frame of noise instead, for a call that joined in the middle of a cycle.
  ByteBuffer quietFrame(int index) {
    return frames[index >= quietFrom ? index : quietFrom + index % (frames.length - quietFrom)];
  }

  /// Gaussian noise with its highs rolled off, as in a room.
  static short[] roomNoise(int samples) {
    var random = new Random(SEED);
    double smoothing = 0.9;
    double level = 0;
    short[] noise = new short[samples];
    for (int i = 0; i < samples; i++) {
      level = smoothing * level + Math.sqrt(1 - smoothing * smoothing) * random.nextGaussian();
      noise[i] = (short) Math.round(level * NOISE_RMS);
    }
    return noise;
  }

  private static List<ByteBuffer> appends(List<short[]> pieces) {
    return pieces.stream()
        .map(piece -> Base64.getEncoder().encodeToString(Pcm.toBytes(piece, 0, piece.length)))
        .map(audio -> "{\"type\":\"input_audio_buffer.append\",\"audio\":\"" + audio + "\"}")
        .map(event -> ClientFrames.masked(ClientFrames.TEXT, event.getBytes(US_ASCII)))
        .toList();
  }

  private static List<ByteBuffer> packets(List<short[]> pieces) {
    try (var encoder = OpusCodec.concentus().encoder(OpusCodec.ENCODER_SAMPLES);
        var pool = new FramePool(1)) {
      return pieces.stream()
          .map(
              piece -> {
                Frame frame = pool.acquire();
                encoder.encode(piece, frame);
                byte[] packet = new byte[frame.length()];
                frame.copyTo(packet, 0);
                frame.release();
                return ClientFrames.masked(ClientFrames.BINARY, packet);
              })
          .toList();
    }
  }
}
