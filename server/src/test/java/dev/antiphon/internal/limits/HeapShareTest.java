package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapShareTest {
  private static final long MIB = 1 << 20;

  private final HeapShare share = new HeapShare(100 * MIB);

  private HeapShare.Reservation open(String account, long freeBytes) {
    return share.forCall(account, () -> {}).open(freeBytes);
  }

  /// Opens calls that each hold so much, until one is refused, and returns their number.
  private int fill(String account, long bytes) {
    int calls = 0;
    while (open(account, 0).resize(bytes)) {
      calls++;
    }
    return calls;
  }

  @Test
  void greedyCallsLeaveRoomForTheOrdinaryOnesOfTheirAccount() {
    HeapShare.Reservation greedy = open("key", 0);
    assertThat(greedy.resize(29 * MIB)).isFalse();
    assertThat(greedy.resize(28 * MIB)).isTrue();

    assertThat(fill("key", 5 * MIB)).isZero();
    assertThat(fill("key", MIB)).isEqualTo(2);
    assertThat(fill("key", MIB / 4)).isEqualTo(11);
    assertThat(share.forCall("key", () -> {}).openForMessages(0).resize(MIB)).isTrue();
    assertThat(open("key", MIB).resize(MIB)).as("free bytes").isTrue();
    assertThat(greedy.resize(27 * MIB)).as("shrinking a share that is full").isTrue();
  }

  @Test
  void aCallIsJudgedByAllThatItHolds() {
    CallMemory visitor = share.forCall("key", () -> {});
    assertThat(visitor.open(0).resize(28 * MIB)).isTrue();

    assertThat(visitor.open(0).resize(1024)).isFalse();
  }

  @Test
  void noAccountCanUseUpTheShare() {
    fill("greedy", MIB);
    fill("greedy", 1024);

    assertThat(open("other", 0).resize(MIB)).isTrue();
    assertThat(share.takenBytes()).isLessThan(35 * MIB);
  }

  @Test
  void aClosedHoldingCountsNothingWhateverComesLate() {
    HeapShare.Reservation reservation = open("key", MIB);
    reservation.add(10 * MIB);
    assertThat(share.takenBytes()).isEqualTo(9 * MIB);
    reservation.close();
    reservation.add(-10 * MIB);
    reservation.resize(20 * MIB);
    reservation.close();
    assertThat(share.takenBytes()).isZero();
  }
}
