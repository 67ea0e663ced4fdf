package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.BadAudioException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Shortens the long pauses of an upload that is behind, so that it catches up at real-time pace.
/// The start of each pause is kept, since a provider ends turns by it, and so is its last 100 ms,
/// which may hold a soft onset. Only packets that are late are decoded.
final class SilenceSkipper {
  private static final long PRE_ROLL_NANOS = 100_000_000;

  /// As root mean squares: under -56 dBFS is always silence, and over -30 dBFS never.
  private static final double ALWAYS_SILENT = 50;

  private static final double NEVER_SILENT = 1_000;

  /// Between those, silence is what stays within 6 dB of the noise floor, as speech does not.
  private static final double ABOVE_FLOOR = 2;

  /// The floor rises by about 4 dB a second, until a quieter packet sets it.
  private static final double FLOOR_RISE_PER_NANO = 0.5e-9;

  private final Deque<byte[]> preRoll = new ArrayDeque<>();
  private final Packetizer packetizer;
  private final Consumer<byte[]> out;
  private @Nullable AudioDecoder decoder;
  private long keptNanos = 1_500_000_000;
  private long quietNanos;
  private double floor = NEVER_SILENT;
  private long energy;
  private int samples;

  SilenceSkipper(Packetizer packetizer, Consumer<byte[]> out) {
    this.packetizer = packetizer;
    this.out = out;
  }

  void keep(Duration pause) {
    keptNanos = pause.toNanos();
  }

  /// Passes the packet on or holds it, and returns how much audio that has dropped.
  long offer(byte[] packet, boolean late) {
    long nanos = packetizer.nanos(packet);
    quietNanos = late && isSilent(packet, nanos) ? quietNanos + nanos : 0;
    if (quietNanos > keptNanos) {
      preRoll.add(packet);
      return (preRoll.size() - 1) * nanos >= PRE_ROLL_NANOS
          ? packetizer.nanos(preRoll.remove())
          : 0;
    }
    while (!preRoll.isEmpty()) {
      out.accept(preRoll.remove());
    }
    out.accept(packet);
    return 0;
  }

  /// Drops what is held, and frees the codec.
  void reset() {
    preRoll.clear();
    quietNanos = 0;
    if (decoder != null) {
      decoder.close();
      decoder = null;
    }
  }

  private boolean isSilent(byte[] packet, long nanos) {
    if (decoder == null) {
      decoder = AudioDecoder.open(packetizer.format(), 16_000);
    }
    energy = 0;
    samples = 0;
    try {
      decoder.decode(packet, 0, packet.length, this::measure);
    } catch (BadAudioException _) {
      return false;
    } catch (InterruptedException e) {
      throw new AssertionError("No sink here waits", e);
    }
    double level = Math.sqrt((double) energy / Math.max(1, samples));
    floor =
        Math.max(
            ALWAYS_SILENT / ABOVE_FLOOR,
            Math.min(level, floor * (1 + FLOOR_RISE_PER_NANO * nanos)));
    return level <= Math.min(floor * ABOVE_FLOOR, NEVER_SILENT);
  }

  private void measure(short[] decoded, int offset, int count) {
    for (int i = offset; i < offset + count; i++) {
      energy += (long) decoded[i] * decoded[i];
    }
    samples += count;
  }
}
