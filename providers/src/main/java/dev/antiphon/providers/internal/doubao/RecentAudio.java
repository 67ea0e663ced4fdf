package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.OpusPackets;
import dev.antiphon.providers.internal.transform.OutputRoute;
import java.util.ArrayDeque;
import java.util.Deque;

/// The user's speech in one session, kept so that the range of an utterance can become history.
///
/// **When full.** It forgets the oldest audio beyond 4 MiB.
public final class RecentAudio {
  private static final int MAX_BYTES = 4 << 20;
  private static final int PACKET_OVERHEAD_BYTES = 64;

  /// Time is counted in 48 kHz samples, in which no packet's length needs rounding.
  private static final int TICKS_PER_MILLI = OpusPackets.RATE / 1000;

  private static final AudioFormat UPLOADED = AudioFormat.pcm(16_000);

  private record Packet(Chunk.Audio audio, long start, long end) {}

  private final Deque<Packet> packets = new ArrayDeque<>();
  private long bytes;
  private long next;
  private long firstTimestamp;
  private long uploadedBytes;

  /// Counts 16 kHz PCM that the session was sent, which includes any silence for a pause.
  public void countUploaded(byte[] pcm) {
    uploadedBytes += pcm.length;
  }

  public long uploadedMillis() {
    return uploadedBytes * 1000 / (2L * UPLOADED.rate());
  }

  /// Adds a packet of 16 kHz PCM as it was uploaded.
  public void addUploaded(byte[] pcm) {
    add(
        new Chunk.Audio(UPLOADED, pcm),
        next,
        pcm.length / 2L * (OpusPackets.RATE / UPLOADED.rate()));
  }

  /// Adds a bare Opus packet of the input.
  public void addOpus(Chunk.Audio packet, long timestampMillis) {
    long start = Math.max(next, uploadedMillis() * TICKS_PER_MILLI);
    if (packets.isEmpty()) {
      firstTimestamp = timestampMillis - start / TICKS_PER_MILLI;
    }
    if (timestampMillis != 0) {
      start = (timestampMillis - firstTimestamp) * TICKS_PER_MILLI;
    }
    add(packet, start, OpusPackets.samples(packet.bytes(), 0, packet.bytes().length));
  }

  /// Forgets the latest audio, which was not uploaded, so that times stay the service's.
  public void skip(long millis) {
    next -= millis * TICKS_PER_MILLI;
    firstTimestamp += millis;
    while (!packets.isEmpty() && packets.getLast().end() > next) {
      bytes -= packets.removeLast().audio().bytes().length + PACKET_OVERHEAD_BYTES;
    }
  }

  /// Writes every packet that overlaps the range, and ends the route.
  public void copy(long startMillis, long endMillis, OutputRoute history) {
    for (Packet packet : packets) {
      if (packet.end() > startMillis * TICKS_PER_MILLI
          && packet.start() < endMillis * TICKS_PER_MILLI) {
        history.audio(packet.audio().format(), packet.audio().bytes());
      }
    }
    history.end();
  }

  public void copyAll(OutputRoute history) {
    packets.forEach(packet -> history.audio(packet.audio().format(), packet.audio().bytes()));
    history.end();
  }

  private void add(Chunk.Audio audio, long start, long ticks) {
    next = start + ticks;
    packets.add(new Packet(audio, start, next));
    bytes += audio.bytes().length + PACKET_OVERHEAD_BYTES;
    while (bytes > MAX_BYTES) {
      bytes -= packets.remove().audio().bytes().length + PACKET_OVERHEAD_BYTES;
    }
  }
}
