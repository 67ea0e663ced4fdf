package dev.antiphon.internal.limits;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Comparator;
import java.util.List;

/// The garbage collector's figures for the heap. Any thread may use it.
class Heap {
  /// A heap that is larger needs no more room to spare than one of this size.
  private static final long LARGE_BYTES = 4L << 30;

  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getGarbageCollectorMXBeans();
  private final List<MemoryPoolMXBean> pools =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .toList();

  /// The old generation, or the only one.
  private final MemoryPoolMXBean old =
      pools.stream()
          .max(Comparator.comparing(pool -> pool.getName().matches(".*(Old|Tenured).*")))
          .orElseThrow();

  /// Up to this much live data, the collector works well.
  final long safeBytes = limit(0.70, 0.90);

  /// With more, it does little but collect.
  final long criticalBytes = limit(0.80, 0.98);

  /// Where generations have fixed sizes, all that is live must fit in the old one.
  private long limit(double ofHeap, double ofOld) {
    long heap = Runtime.getRuntime().maxMemory();
    long oldMax = old.getUsage().getMax();
    return Math.min(part(heap, ofHeap), part(oldMax < 0 ? heap : oldMax, ofOld));
  }

  private static long part(long bytes, double share) {
    return bytes - (long) ((1 - share) * Math.min(bytes, LARGE_BYTES));
  }

  /// All that has outlived a collection, dead or not.
  long survivedBytes() {
    return pools.stream()
        .mapToLong(pool -> pool.equals(old) ? pool.getUsage().getUsed() : afterCollection(pool))
        .sum();
  }

  /// What the last collections left. A fixed old generation takes in all of it at a full one.
  long keptBytes() {
    boolean fixed = old.getUsage().getMax() < Runtime.getRuntime().maxMemory();
    return fixed ? afterCollection(old) : pools.stream().mapToLong(Heap::afterCollection).sum();
  }

  /// Collects all of the heap, and returns what is live.
  long collect() {
    System.gc();
    return pools.stream().mapToLong(Heap::afterCollection).sum();
  }

  long collections() {
    return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }

  private static long afterCollection(MemoryPoolMXBean pool) {
    MemoryUsage usage = pool.getCollectionUsage();
    return usage == null ? 0 : usage.getUsed();
  }
}
