package dev.antiphon.providers.internal.doubao.ast;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.doubao.SpeechInput;
import dev.antiphon.providers.internal.transform.Transform;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.InputRoute;
import dev.antiphon.providers.internal.transform.Timer;
import dev.antiphon.providers.internal.transform.AudioUploader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One run of a translator. Each input route has a session of its own, and a new route abandons the
/// one before.
public final class AstTransform implements Transform, AudioUploader.Listener, AstSession.Listener {
  private static final int PACKET_MILLIS = 80;

  /// A route whose session lives.
  private record Active(AstSession session, TranslationWriter translation) {}

  private enum Input {
    BETWEEN_ROUTES,
    /// A route is open. If it has been dropped, the rest of its audio goes nowhere.
    IN_ROUTE,
    ENDED
  }

  private final SpeechInput input = new SpeechInput();
  private final EventLoop loop;
  private final AstConfig config;
  private final AudioUploader uplink;
  private final Timer deadline;
  private Input position = Input.BETWEEN_ROUTES;
  private @Nullable Active active;

  public AstTransform(EventLoop loop, AstConfig config) {
    this.loop = loop;
    this.config = config;
    uplink = AudioUploader.pcm(loop, PACKET_MILLIS, this);
    uplink.keepAlive(true); // The service fails a session whose audio falls behind.
    deadline = loop.timer(() -> requireNonNull(active).session().timeOut());
  }

  @Override
  public void preview(Chunk chunk) {
    if (InputRoute.isCancel(chunk)) {
      cancel(chunk.streamId());
    }
  }

  @Override
  public boolean accept(Chunk chunk) {
    if (InputRoute.isCancel(chunk)) {
      if (config.pushToTalk()) { // Its turn may not have been open when it was previewed.
        cancel(chunk.streamId());
      }
      return true;
    }
    switch (input.useOf(chunk)) {
      case FOREIGN -> loop.publisher().pass(chunk);
      case LEFTOVER -> {}
      case WITHDRAWS -> {
        endRoute();
        release(TranslationWriter::withdraw);
      }
      case OPENS -> {
        open(chunk);
        if (awaitsSession(chunk)) {
          return false; // It is offered again, as a chunk of the open route.
        }
        take(chunk);
      }
      case CONTINUES -> {
        if (!uplink.isIdle() || awaitsSession(chunk)) {
          return false;
        }
        take(chunk);
      }
    }
    return true;
  }

  /// Live audio stays in the input until the session starts, so that one that is refused takes none
  /// with it.
  private boolean awaitsSession(Chunk chunk) {
    return !config.pushToTalk()
        && chunk.part() != null
        && active != null
        && active.session().isStarting();
  }

  /// A push-to-talk turn that never had its EOS is not answered.
  @Override
  public void inputEnded() {
    if (position == Input.IN_ROUTE && config.pushToTalk()) {
      release(TranslationWriter::interrupt);
    } else if (position == Input.IN_ROUTE) {
      endAudio();
    }
    position = Input.ENDED;
    if (active == null) {
      loop.finish();
    }
  }

  @Override
  public void close() {
    release(_ -> {});
  }

  private void open(Chunk chunk) {
    release(TranslationWriter::interrupt);
    String id = input.open(chunk);
    position = Input.IN_ROUTE;
    AudioFormat speech = config.task().speech();
    TranslationWriter translation =
        config.pushToTalk()
            ? new TurnTranslationWriter(loop.publisher(), id, speech)
            : new LiveTranslationWriter(loop.publisher(), id, speech);
    active = new Active(new AstSession(config, loop.link(), deadline, this), translation);
    uplink.begin();
  }

  private void take(Chunk chunk) {
    Chunk.Audio audio = input.audioOf(chunk);
    if (audio != null && active != null) {
      if (input.isBareOpus()) {
        active
            .translation()
            .heard
            .addOpus(audio, chunk.timestampMillis(), active.session().uploadedMillis());
      }
      uplink.write(audio);
    }
    if (chunk.eos()) {
      endAudio();
    }
  }

  private void endAudio() {
    endRoute();
    Active ending = active;
    if (ending != null) {
      ending.translation().commit();
      uplink.end(
          () -> {
            uplink.pause();
            ending.session().finish();
          });
    }
  }

  private void endRoute() {
    input.end();
    position = Input.BETWEEN_ROUTES;
  }

  private void cancel(String responseId) {
    loop.publisher().interrupt(responseId);
    releaseIfDropped();
  }

  private void releaseIfDropped() {
    if (active != null && active.translation().isDropped()) {
      release(_ -> {});
    }
  }

  /// Closes the session, if there is one, and gives its output an ending.
  private void release(Consumer<TranslationWriter> ending) {
    uplink.pause();
    uplink.discard();
    if (active != null) {
      active.session().close();
      ending.accept(active.translation());
      active = null;
    }
    if (position == Input.ENDED) {
      loop.finish();
    }
  }

  @Override
  public void send(byte[] packet) {
    if (!requireNonNull(active).session().send(packet)) {
      uplink.pause();
    }
  }

  @Override
  public void skipped(long nanos) {
    requireNonNull(active).translation().heard.skip(nanos / 1_000_000);
  }

  @Override
  public void badAudio(BadAudioException cause) {
    input.badAudio(cause);
  }

  @Override
  public void ready() {
    uplink.resume();
  }

  @Override
  public void received(AstResponse event) {
    requireNonNull(active).translation().write(event);
    releaseIfDropped();
  }

  @Override
  public void finished() {
    release(TranslationWriter::end);
  }

  @Override
  public void failed(DoubaoException cause) {
    requireNonNull(active).session().failed(cause);
    release(TranslationWriter::failing);
    throw cause;
  }
}
