package dev.antiphon.providers.internal.doubao.dialogue;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.internal.pacing.Backoff;
import dev.antiphon.media.internal.text.ErrorRedaction;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.doubao.LostConnections;
import dev.antiphon.providers.internal.doubao.StartLimiter;
import dev.antiphon.providers.internal.speech.Outage;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Timer;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// Keeps one session running, and replaces it, one attempt at a time, for as long as the input is
/// open. Only a refused setting ends the transform.
final class DialogueConnection implements DialogueSession.Listener {
  private static final System.Logger LOG = System.getLogger(DialogueConnection.class.getName());
  private static final Duration FAREWELL = Duration.ofSeconds(1);

  interface Listener {
    void opened();

    void received(DialogueEvent event);

    /// The session that was running has failed.
    void lost(DoubaoException cause);
  }

  private enum State {
    BACKING_OFF,
    OPENING,
    RUNNING,
    FINISHING
  }

  private final Backoff backoff = new Backoff();
  private final Outage outage = new Outage();
  private final DialogueConfig config;
  private final EventLoop loop;
  private final Listener listener;
  private final Timer timer;

  private State state = State.BACKING_OFF;
  private @Nullable DialogueSession session;
  private String dialogId;
  private long openedAt;
  private boolean everRan;
  private boolean everSpoke;

  /// A failure after the input closed. It ends the transform, unless that finishes first.
  private @Nullable DoubaoException finalFailure;

  DialogueConnection(DialogueConfig config, EventLoop loop, Listener listener) {
    this.config = config;
    this.loop = loop;
    this.listener = listener;
    dialogId = config.options().dialogId();
    timer = loop.timer(this::timeIsUp);
  }

  void open() {
    state = State.OPENING;
    openedAt = loop.now();
    session = new DialogueSession(config, dialogId, loop.link(), this);
    timer.after(config.account().timeout());
  }

  /// Whether a session runs and takes more input.
  boolean isReady() {
    return state == State.RUNNING && !session().isBacklogged();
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
    if (state == State.RUNNING) {
      state = State.FINISHING;
      session().finish();
      timer.after(FAREWELL);
    } else if (state != State.FINISHING) {
      loop.finish();
    }
  }

  @Override
  public void started(String givenDialogId) {
    state = State.RUNNING;
    everRan = true;
    dialogId = dialogId.isEmpty() ? givenDialogId : dialogId;
    backoff.reset();
    outage.end();
    timer.cancel();
    listener.opened();
  }

  @Override
  public void received(DialogueEvent event) {
    if (event instanceof DialogueEvent.Trouble(DoubaoException cause) && isFinal(cause)) {
      throw cause;
    }
    everSpoke |= event instanceof DialogueEvent.Audio;
    listener.received(event);
  }

  @Override
  public void failed(DoubaoException cause) {
    session().abort(cause);
    if (state == State.FINISHING) {
      loop.finish();
      return;
    }
    if (isFinal(cause)) {
      throw cause;
    }
    LostConnections.add();
    LOG.log(System.Logger.Level.WARNING, ErrorRedaction.withheld(cause.getMessage()));
    boolean wasRunning = state == State.RUNNING;
    state = State.BACKING_OFF;
    finalFailure = loop.inputClosed() ? cause : null;
    timer.after(backoff.next());
    if (wasRunning) {
      listener.lost(cause);
    }
    long now = loop.now();
    if (outage.failed(wasRunning ? now : openedAt, now, StartLimiter.isOverQuota(cause))
        && finalFailure == null) {
      loop.publisher().pass(Outage.notice(cause.failure()));
    }
  }

  /// The service checks some settings only when it first needs them, so a session that has started
  /// proves little. It may even speak a greeting with a speaker that it refuses for a reply.
  private boolean isFinal(DoubaoException cause) {
    boolean running = state == State.RUNNING;
    return switch (cause.kind()) {
      case SPEAKER -> !everRan || running;
      case CREDENTIALS, RESOURCE, MODEL -> !everRan || (running && !everSpoke);
      default -> false;
    };
  }

  @Override
  public void finished() {
    session().close();
    loop.finish();
  }

  private void timeIsUp() {
    if (finalFailure != null) {
      throw finalFailure;
    }
    switch (state) {
      case BACKING_OFF -> open();
      case OPENING -> failed(session().errors().transport(new TimeoutException()));
      case FINISHING -> finished();
      case RUNNING -> throw new IllegalStateException("A running session has no deadline");
    }
  }
}
