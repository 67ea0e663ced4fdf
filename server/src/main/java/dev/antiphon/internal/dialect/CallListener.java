package dev.antiphon.internal.dialect;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.EndReason;
import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.transport.SocketListener;

/// Ends a call with its socket. A dialect that admits its call at the upgrade extends it.
public abstract class CallListener implements SocketListener {
  protected final Call call;
  private final Runnable releaseQuota;

  protected CallListener(Call call, Runnable releaseQuota) {
    this.call = call;
    this.releaseQuota = releaseQuota;
  }

  @Override
  public CallMemory memory() {
    return call.memory();
  }

  @Override
  public void limitExceeded() {
    call.hangUp(EndReason.LIMIT_EXCEEDED);
  }

  @Override
  public void closedByClient(int code) {
    call.hangUp(EndReason.CLIENT_CLOSED);
  }

  @Override
  public void closed() {
    releaseQuota.run();
    call.close();
  }
}
