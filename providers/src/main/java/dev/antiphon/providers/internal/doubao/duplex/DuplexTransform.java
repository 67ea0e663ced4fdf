package dev.antiphon.providers.internal.doubao.duplex;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.speech.Greeting;
import dev.antiphon.providers.internal.transform.Transform;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.InputRoute;
import dev.antiphon.providers.internal.transform.ContinuousInput;
import dev.antiphon.providers.internal.transform.Timer;
import dev.antiphon.providers.internal.transform.AudioUploader;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// One run of Realtime Duplex. Any error ends it. If the service closes the session in good order,
/// the next input opens another, with the same dialog id.
public final class DuplexTransform implements Transform, DuplexSession.Listener {
  private static final Duration FAREWELL = Duration.ofSeconds(1);

  private final DuplexConfig config;
  private final EventLoop loop;
  private final DuplexResponses responses;
  private final DuplexTranscripts utterances;
  private final ContinuousInput microphone;
  private final AudioUploader uplink;
  private final Timer deadline;

  private @Nullable DuplexSession session;
  private String dialogId;
  private boolean draining;

  public DuplexTransform(DuplexConfig config, EventLoop loop) {
    this.config = config;
    this.loop = loop;
    dialogId = config.options().dialogId();
    responses = new DuplexResponses(config, loop, this::session);
    utterances =
        new DuplexTranscripts(
            loop.publisher(),
            responses,
            () -> session().errors().of(Kind.SERVER, "could not transcribe the speech").failure());
    microphone =
        new ContinuousInput(loop, packet -> session().audio(packet), responses::bargeInByRoute);
    uplink = microphone.uplink();
    uplink.keepAlive(true);
    deadline = loop.timer(this::timeIsUp);
  }

  @Override
  public void start() {
    session = new DuplexSession(config, dialogId, loop.link(), this);
    deadline.after(config.account().timeout());
  }

  @Override
  public void preview(Chunk chunk) {
    if (InputRoute.isCancel(chunk)) {
      responses.cancel(chunk.streamId());
    }
  }

  @Override
  public boolean accept(Chunk chunk) {
    String greeting = Greeting.textOf(chunk);
    if (greeting != null) {
      return greet(greeting);
    }
    if (chunk.role() != Chunk.Role.USER) {
      return true;
    }
    if (chunk.part() instanceof Chunk.Text text && !text.text().isBlank()) {
      Chunk.Failure refusal = InputRoute.invalid("Doubao Duplex takes no text").failure();
      loop.publisher().refuseInput(chunk.streamId(), refusal);
    }
    return !microphone.wants(chunk) || (takesInput() && microphone.accept(chunk));
  }

  private boolean greet(String text) {
    boolean ready = takesInput();
    if (ready) {
      responses.greet(text);
    }
    return ready;
  }

  /// Opens another session if the last was closed.
  private boolean takesInput() {
    if (session().isClosed()) {
      start();
    }
    return session().isRunning() && !session().isBacklogged();
  }

  @Override
  public void inputEnded() {
    draining = true;
    if (session().isRunning()) {
      microphone.endRoute();
    }
  }

  @Override
  public void passEnded() {
    if (!draining || !uplink.isIdle() || session().isClosing()) {
      return;
    }
    if (session().isRunning()) {
      uplink.pause();
      responses.forgetSession();
      session().finish();
      deadline.after(FAREWELL);
    } else {
      loop.finish();
    }
  }

  @Override
  public void created(String givenDialogId) {
    dialogId = dialogId.isEmpty() ? givenDialogId : dialogId;
    deadline.cancel();
    uplink.resume();
  }

  @Override
  public void received(DuplexEvent event) {
    switch (event) {
      case DuplexEvent.Transcription transcription -> utterances.take(transcription);
      case DuplexEvent.Step step -> responses.take(step);
    }
  }

  @Override
  public void closed() {
    if (draining && uplink.isIdle()) {
      loop.finish();
      return;
    }
    uplink.pause();
    DoubaoException cause =
        session().errors().of(Kind.CONNECTION, "ended the session without being asked to");
    loop.publisher().failOpenRoutes(cause.failure());
    responses.forgetSession();
    utterances.forgetSession();
    if (!uplink.isIdle()) {
      start();
    }
  }

  @Override
  public void close() {
    uplink.discard();
  }

  private void timeIsUp() {
    if (!session().isClosing()) {
      throw session().errors().transport(new TimeoutException());
    }
    session().close();
  }

  private DuplexSession session() {
    return requireNonNull(session);
  }
}
