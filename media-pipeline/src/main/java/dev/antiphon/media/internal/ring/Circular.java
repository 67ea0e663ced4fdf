package dev.antiphon.media.internal.ring;

/// Copies to and from an array whose length is a power of two, at positions that wrap around it.
final class Circular {
  private Circular() {}

  static void write(short[] ring, long position, short[] source, int offset, int count) {
    int index = (int) (position & (ring.length - 1));
    int first = Math.min(count, ring.length - index);
    System.arraycopy(source, offset, ring, index, first);
    System.arraycopy(source, offset + first, ring, 0, count - first);
  }

  static void read(short[] ring, long position, short[] target, int offset, int count) {
    int index = (int) (position & (ring.length - 1));
    int first = Math.min(count, ring.length - index);
    System.arraycopy(ring, index, target, offset, first);
    System.arraycopy(ring, 0, target, offset + first, count - first);
  }
}
