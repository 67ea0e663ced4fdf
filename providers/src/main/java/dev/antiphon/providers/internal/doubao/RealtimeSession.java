package dev.antiphon.providers.internal.doubao;

import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.time.Duration;

/// A session of Dialogue or Duplex: one of a series that share a dialog id.
public abstract class RealtimeSession<E> extends DoubaoSession<E> {
  private static final Duration FINISH_WAIT = Duration.ofSeconds(1);

  /// Empty until the service has chosen one, unless one was given.
  private String dialogId;

  protected RealtimeSession(
      DoubaoAccount account,
      Service service,
      String dialogId,
      EventLoop loop,
      Listener<E> listener) {
    super(account, service, loop, listener);
    this.dialogId = dialogId;
  }

  public final String dialogId() {
    return dialogId;
  }

  /// Whether it runs and takes more input.
  public final boolean isReady() {
    return isRunning() && !isBacklogged();
  }

  protected final void started(String givenDialogId) {
    dialogId = dialogId.isEmpty() ? givenDialogId : dialogId;
    started();
  }

  /// Only usage is reported from now on.
  @Override
  public final void finish() {
    super.finish();
    setDeadline(FINISH_WAIT, "did not finish");
  }

  /// A session that is finishing owes no results, so it ends well whatever happens.
  @Override
  public final void fail(DoubaoException cause) {
    if (isFinishing()) {
      finished();
    } else {
      socket.abort();
      super.fail(cause);
    }
  }
}
