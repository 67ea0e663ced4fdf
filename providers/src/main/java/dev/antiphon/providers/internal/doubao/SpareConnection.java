package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.http.WebSocketLink;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// A connection that is opened before the session that will use it. Nothing is sent on it until
/// then, so it starts no session.
///
/// **Threads.** Any. The monitor decides whether it was adopted before it was lost.
public final class SpareConnection implements WebSocketLink.Listener {
  final String connectId = UUID.randomUUID().toString();
  final WebSocketLink link;
  private final CountDownLatch settled = new CountDownLatch(1);
  private volatile WebSocketLink.@Nullable Listener session;
  private volatile boolean opened;
  private volatile @Nullable Throwable failure;
  private boolean lost;

  SpareConnection(DoubaoAccount account, Scope call) {
    link = new WebSocketLink(call, account.timeout(), this);
  }

  /// Hands it to a session, unless it has been lost.
  synchronized boolean adopt(WebSocketLink.Listener listener) {
    if (!isWaiting()) {
      return false;
    }
    session = listener;
    settled.countDown();
    return true;
  }

  synchronized boolean isWaiting() {
    return !lost && session == null;
  }

  boolean hasOpened() {
    return opened;
  }

  /// Why it was lost, if the link failed.
  @Nullable Throwable failure() {
    return failure;
  }

  /// Waits until it is adopted or lost, and gives it up at the deadline. Says whether it was
  /// adopted.
  boolean awaitAdoption(long nanos) throws InterruptedException {
    try {
      var _ = settled.await(nanos, TimeUnit.NANOSECONDS);
    } finally {
      var _ = sessionOrGiveUp();
    }
    return session != null;
  }

  /// Whatever the service says before a session is a complaint, so that ends it too.
  private WebSocketLink.@Nullable Listener sessionOrGiveUp() {
    synchronized (this) {
      if (session != null) {
        return session;
      }
      lost = true;
    }
    link.close();
    settled.countDown();
    return null;
  }

  @Override
  public void opened() {
    opened = true;
  }

  @Override
  public void binary(byte[] message) {
    WebSocketLink.Listener listener = sessionOrGiveUp();
    if (listener != null) {
      listener.binary(message);
    }
  }

  @Override
  public void text(String message) {
    WebSocketLink.Listener listener = sessionOrGiveUp();
    if (listener != null) {
      listener.text(message);
    }
  }

  @Override
  public void drained() {
    WebSocketLink.Listener listener = session;
    if (listener != null) {
      listener.drained();
    }
  }

  @Override
  public void failed(Throwable cause) {
    failure = cause;
    WebSocketLink.Listener listener = sessionOrGiveUp();
    if (listener != null) {
      listener.failed(cause);
    }
  }
}
