package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapShareTest {
  private static final long MIB = 1 << 20;

  private final HeapShare share = new HeapShare(100 * MIB);

  @Test
  void largeHoldingsLeaveRoomForModestOnesAndFreeBytesAreNeverRefused() {
    HeapShare.Holding greedy = share.open(0);
    assertThat(greedy.resize(31 * MIB)).isFalse();
    assertThat(greedy.resize(30 * MIB)).isTrue();
    assertThat(share.open(0).resize(5 * MIB)).isFalse();

    for (long size : new long[] {4, 4, 2}) {
      assertThat(share.open(0).resize(size * MIB)).isTrue();
    }
    assertThat(share.open(0).resize(1)).isFalse();
    assertThat(share.open(MIB).resize(MIB)).isTrue();
    assertThat(greedy.resize(29 * MIB)).as("shrinking a share that is full").isTrue();
    assertThat(share.takenBytes()).isEqualTo(39 * MIB);
  }

  @Test
  void aClosedHoldingCountsNothingWhateverComesLate() {
    HeapShare.Holding holding = share.open(MIB);
    holding.add(10 * MIB);
    assertThat(share.takenBytes()).isEqualTo(9 * MIB);
    holding.close();
    holding.add(-10 * MIB);
    holding.resize(20 * MIB);
    holding.close();
    assertThat(share.takenBytes()).isZero();
  }
}
