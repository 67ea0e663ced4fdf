package dev.antiphon.bench;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.FrameEncoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/// The two codec stages of a call, for one 20 ms frame: a client's bytes to 16 kHz samples,
/// resampling included, and samples to a pooled frame.
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class CodecBenchmark extends ShortRun {
  @Param({"pcm24k", "pcmu", "libopus", "concentus"})
  public String codec;

  private final FramePool pool = new FramePool(4);
  private final Checksum sink = new Checksum();
  private AudioDecoder decoder;
  private FrameEncoder encoder;
  private short[][] frames;
  private byte[][] packets;
  private int next;

  @Setup
  public void open() {
    AudioFormat format =
        switch (codec) {
          case "pcm24k" -> AudioFormat.pcm(24_000);
          case "libopus", "concentus" -> AudioFormat.of(AudioFormat.Encoding.OPUS);
          default -> AudioFormat.parse("audio/" + codec);
        };
    OpusCodec opus =
        codec.equals("libopus")
            ? OpusCodec.libopus()
                .orElseThrow(() -> new IllegalStateException("libopus is not installed"))
            : OpusCodec.concentus();
    decoder = AudioDecoder.open(format, 16_000, opus, pool);
    encoder = FrameEncoder.open(format, opus);
    frames = SyntheticSpeech.frames(encoder.rate());
    packets = SyntheticSpeech.packets(format, opus);
  }

  @TearDown
  public void close() {
    decoder.close();
    encoder.close();
  }

  @Benchmark
  public int decode() throws InterruptedException {
    byte[] packet = packets[next++ & (SyntheticSpeech.FRAMES - 1)];
    decoder.decode(packet, 0, packet.length, sink);
    return sink.value;
  }

  @Benchmark
  public int encode() {
    short[] pcm = frames[next++ & (SyntheticSpeech.FRAMES - 1)];
    Frame frame = pool.acquire();
    encoder.encode(pcm, pcm.length, frame);
    int length = frame.length();
    frame.release();
    return length;
  }
}
