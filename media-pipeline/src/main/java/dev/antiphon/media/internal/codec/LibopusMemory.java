package dev.antiphon.media.internal.codec;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;

/// One `malloc` block that holds a libopus state and the samples that it reads or writes.
///
/// Closing a shared arena would stop every thread for a handshake at each hang-up. This is freed at
/// once on close, or by the collector if its owner never closes it. The owner therefore keeps it
/// reachable during a native call.
final class LibopusMemory implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final MemorySegment state;
  private final MemorySegment pcm;
  private final Cleaner.Cleanable free;
  private boolean closed;

  LibopusMemory(int stateBytes, int samples) {
    long pcmAt = Math.ceilDiv(stateBytes, 16) * 16L;
    long size = pcmAt + 2L * samples;
    var address = (MemorySegment) Libopus.call(Libopus.MALLOC, size);
    if (address.address() == 0) {
      throw new OutOfMemoryError("No native memory for libopus");
    }
    free = CLEANER.register(this, () -> Libopus.call(Libopus.FREE, address));
    state = address.reinterpret(size);
    pcm = state.asSlice(pcmAt);
  }

  MemorySegment state() {
    checkOpen();
    return state;
  }

  MemorySegment pcm() {
    checkOpen();
    return pcm;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The Opus codec is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    free.clean();
  }
}
