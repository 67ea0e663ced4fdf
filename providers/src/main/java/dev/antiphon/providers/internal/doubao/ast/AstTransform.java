package dev.antiphon.providers.internal.doubao.ast;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.doubao.DoubaoSession;
import dev.antiphon.providers.internal.doubao.SpeechInput;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateResponse;
import dev.antiphon.providers.internal.transform.AudioUploader;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.InputRoute;
import dev.antiphon.providers.internal.transform.Transform;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One run of a translator. Each input route has a session of its own, and a new route abandons the
/// one before.
public final class AstTransform
    implements Transform, AudioUploader.Listener, DoubaoSession.Listener<TranslateResponse> {
  private static final int PACKET_MILLIS = 80;

  /// The session of one input route, and its output.
  private record Active(AstSession session, TranslationWriter translation) {}

  private final SpeechInput input = new SpeechInput();
  private final EventLoop loop;
  private final AstConfig config;
  private final AudioUploader uploader;

  /// Null between routes, and once the open route has been dropped: its audio then goes nowhere.
  private @Nullable Active active;

  public AstTransform(EventLoop loop, AstConfig config) {
    this.loop = loop;
    this.config = config;
    uploader = AudioUploader.pcm(loop, PACKET_MILLIS, this);
    uploader.keepAlive(true); // The service fails a session whose audio falls behind.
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
      if (config.pushToTalk) { // Its turn may not have been open when it was previewed.
        cancel(chunk.streamId());
      }
      return true;
    }
    switch (input.useOf(chunk)) {
      case FOREIGN -> loop.publisher().append(chunk);
      case LEFTOVER -> {}
      case WITHDRAWS -> {
        input.end();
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
        if (!uploader.isIdle() || awaitsSession(chunk)) {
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
    return !config.pushToTalk
        && chunk.part() != null
        && active != null
        && active.session().isStarting();
  }

  /// A push-to-talk turn that never had its EOS is not answered.
  @Override
  public void inputEnded() {
    if (input.isOpen() && config.pushToTalk) {
      release(TranslationWriter::interrupt);
    } else if (input.isOpen()) {
      endAudio();
    }
    if (active == null) {
      loop.finish();
    }
  }

  private void open(Chunk chunk) {
    release(TranslationWriter::interrupt);
    String id = input.open(chunk);
    TranslationWriter translation =
        config.pushToTalk
            ? new TurnTranslationWriter(loop.publisher(), id, config.speech)
            : new LiveTranslationWriter(loop.publisher(), id, config.speech);
    active = new Active(new AstSession(config, loop, this), translation);
    uploader.begin();
  }

  private void take(Chunk chunk) {
    Chunk.Audio audio = input.audioOf(chunk);
    if (audio != null && active != null) {
      if (input.isBareOpus()) {
        active.translation().inputAudio.addOpus(audio, chunk.timestampMillis());
      }
      uploader.write(audio);
    }
    if (chunk.eos()) {
      endAudio();
    }
  }

  private void endAudio() {
    input.end();
    Active ending = active;
    if (ending != null) {
      ending.translation().commit();
      uploader.end(
          () -> {
            uploader.pause();
            ending.session().finish();
          });
    }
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
    uploader.pause();
    uploader.discard();
    if (active != null) {
      active.session().close();
      ending.accept(active.translation());
      active = null;
    }
    if (loop.hasInputEnded()) {
      loop.finish();
    }
  }

  @Override
  public void send(byte[] packet) {
    requireNonNull(active).translation().inputAudio.countUploaded(packet);
    active.session().send(packet);
    if (active.session().isBacklogged()) {
      uploader.pause();
    }
  }

  @Override
  public void skipped(long nanos) {
    requireNonNull(active).translation().inputAudio.skip(nanos / 1_000_000);
  }

  @Override
  public void badAudio(BadAudioException cause) {
    input.badAudio(cause);
  }

  @Override
  public void started() {
    uploader.resume();
  }

  @Override
  public void drained() {
    if (requireNonNull(active).session().isRunning()) {
      uploader.resume();
    }
  }

  @Override
  public void received(TranslateResponse event) {
    requireNonNull(active).translation().write(event);
    releaseIfDropped();
  }

  @Override
  public void finished() {
    release(TranslationWriter::end);
  }

  @Override
  public void failed(DoubaoException cause) {
    release(TranslationWriter::failing);
    throw cause;
  }
}
