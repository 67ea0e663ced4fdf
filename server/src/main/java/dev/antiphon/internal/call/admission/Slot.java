package dev.antiphon.internal.call.admission;

import java.util.concurrent.atomic.AtomicInteger;

/// A call's place on the server. The connection that replaces a call's own may share it, so that a
/// full server can resume a call whose old socket is not yet known to be dead.
final class Slot {
  private final AtomicInteger holders = new AtomicInteger(1);
  private final Runnable giveBack;

  Slot(Runnable giveBack) {
    this.giveBack = giveBack;
  }

  /// Never among more than two.
  boolean share() {
    return holders.compareAndSet(1, 2);
  }

  void release() {
    if (holders.decrementAndGet() == 0) {
      giveBack.run();
    }
  }
}
