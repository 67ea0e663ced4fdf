package dev.antiphon.providers.internal.doubao.dialogue;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.internal.pacing.Backoff;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.doubao.DoubaoSession;
import dev.antiphon.providers.internal.doubao.StartLimiter;
import dev.antiphon.providers.internal.speech.Outage;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Timer;
import org.jspecify.annotations.Nullable;

/// Keeps one session running, and replaces it, one attempt at a time, for as long as the input is
/// open. Only a refused setting ends the transform.
final class DialogueConnection implements DoubaoSession.Listener<DialogueEvent> {

  interface Listener {
    void opened();

    void received(DialogueEvent event);

    /// The session that was running has failed.
    void lost(DoubaoException cause);
  }

  private final Backoff backoff = new Backoff();
  private final Outage outage = new Outage();
  private final DialogueConfig config;
  private final EventLoop loop;
  private final Listener listener;
  private final Timer retry;

  private @Nullable DialogueSession session;
  private long openedAt;

  /// Whether the latest session got as far as running.
  private boolean ran;

  private boolean everRan;
  private boolean everSpoke;

  /// A failure after the input closed. It ends the transform, unless that finishes first.
  private @Nullable DoubaoException finalFailure;

  DialogueConnection(DialogueConfig config, EventLoop loop, Listener listener) {
    this.config = config;
    this.loop = loop;
    this.listener = listener;
    retry = loop.timer(this::retry);
  }

  void open() {
    String dialogId = session == null ? config.dialogId : session.dialogId();
    session = new DialogueSession(config, dialogId, loop, this);
    openedAt = loop.now();
    ran = false;
  }

  /// The latest session. What is sent to one that has ended goes nowhere.
  DialogueSession session() {
    return requireNonNull(session);
  }

  /// Swaps a running session that can take no further turn for a new one, at once.
  void replace() {
    session().finish();
    session().close();
    open();
  }

  /// Ends the session, and then the transform.
  void finish() {
    if (session().isRunning()) {
      session().finish();
    } else if (!session().isFinishing()) {
      loop.finish();
    }
  }

  @Override
  public void started() {
    ran = true;
    everRan = true;
    backoff.reset();
    outage.end();
    listener.opened();
  }

  @Override
  public void received(DialogueEvent event) {
    if (event instanceof DialogueEvent.CommonError(DoubaoException cause) && isFinal(cause)) {
      throw cause;
    }
    everSpoke |= event instanceof DialogueEvent.Audio;
    listener.received(event);
  }

  @Override
  public void failed(DoubaoException cause) {
    if (isFinal(cause)) {
      throw cause;
    }
    loop.reportReconnect(cause);
    finalFailure = loop.inputClosed() ? cause : null;
    retry.after(backoff.next());
    if (ran) {
      listener.lost(cause);
    }
    long now = loop.now();
    if (outage.failed(ran ? now : openedAt, now, StartLimiter.isOverQuota(cause))
        && finalFailure == null) {
      loop.publisher().append(Outage.notice(cause.failure()));
    }
  }

  /// The service checks some settings only when it first needs them, so a session that has started
  /// proves little. It may even speak a greeting with a speaker that it refuses for a response.
  private boolean isFinal(DoubaoException cause) {
    return switch (cause.kind()) {
      case SPEAKER -> !everRan || ran;
      case CREDENTIALS, RESOURCE, MODEL -> !everRan || (ran && !everSpoke);
      default -> false;
    };
  }

  @Override
  public void finished() {
    loop.finish();
  }

  private void retry() {
    if (finalFailure != null) {
      throw finalFailure;
    }
    open();
  }
}
