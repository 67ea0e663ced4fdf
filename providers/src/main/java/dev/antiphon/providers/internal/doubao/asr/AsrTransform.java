package dev.antiphon.providers.internal.doubao.asr;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.internal.doubao.DoubaoSession;
import dev.antiphon.providers.internal.doubao.RecentAudio;
import dev.antiphon.providers.internal.doubao.SpeechInput;
import dev.antiphon.providers.internal.transform.AudioUploader;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Timer;
import dev.antiphon.providers.internal.transform.Transform;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// One run of a recogniser: one input route at a time, each recognised by one session or, if its
/// audio pauses, by several in turn.
///
/// The service ends a session that gets no audio for some seconds, and audio that crossed that
/// notice would be lost. So a pause finishes the session first, and the next audio opens another.
public final class AsrTransform
    implements Transform, AudioUploader.Listener, DoubaoSession.Listener<AsrSession.Result> {
  private static final int PACKET_MILLIS = 100;

  /// Enough that a live source's pre-roll and a slow connect leave no lag behind them.
  private static final Duration LEAD = Duration.ofSeconds(2);

  /// An endpoint that answers at the end is given whole utterances, whose speaker is waiting.
  private static final Duration WHOLE_UTTERANCE_LEAD = Duration.ofMinutes(5);

  private enum Phase {
    IDLE,
    STREAMING,
    /// The route's audio has ended, and some of it has yet to go up.
    DRAINING,
    AWAITING_FINAL
  }

  private final SpeechInput input = new SpeechInput();
  private final EventLoop loop;
  private final AsrConfig config;
  private final AudioUploader uploader;
  private final Timer pause;
  private Phase phase = Phase.IDLE;
  private @Nullable TranscriptWriter transcript;
  private @Nullable AsrSession session;

  public AsrTransform(EventLoop loop, AsrConfig config) {
    this.loop = loop;
    this.config = config;
    uploader = AudioUploader.pcm(loop, PACKET_MILLIS, this);
    uploader.allowLead(config.streams() ? LEAD : WHOLE_UTTERANCE_LEAD);
    pause = loop.timer(this::paused);
    loop.atEnd(this::closeSession); // Which reports its usage.
  }

  @Override
  public boolean accept(Chunk chunk) {
    switch (input.useOf(chunk)) {
      case FOREIGN -> loop.publisher().append(chunk);
      case LEFTOVER -> {}
      case WITHDRAWS -> abandon(requireNonNull(chunk.failure()));
      case OPENS -> {
        if (phase == Phase.DRAINING || phase == Phase.AWAITING_FINAL) {
          return false;
        }
        open(chunk);
        take(chunk);
      }
      case CONTINUES -> {
        if (!uploader.isIdle() || (session != null && session.isFinishing())) {
          return false;
        }
        take(chunk);
      }
    }
    return true;
  }

  @Override
  public void inputEnded() {
    if (phase == Phase.STREAMING) {
      endAudio();
    } else if (phase == Phase.IDLE) {
      loop.finish();
    }
  }

  private void open(Chunk chunk) {
    abandon(Chunk.Failure.INTERRUPTED);
    String id = input.open(chunk);
    transcript =
        config.interim
            ? new InterimTranscriptWriter(loop.publisher(), id)
            : new TurnTranscriptWriter(loop.publisher(), id);
    phase = Phase.STREAMING;
    uploader.begin();
    uploader.resume();
  }

  private void take(Chunk chunk) {
    Chunk.Audio audio = input.audioOf(chunk);
    if (audio != null) {
      AsrSession current = session();
      requireNonNull(transcript).input(audio);
      if (config.interim && input.isBareOpus()) {
        current.audio.addOpus(audio, chunk.timestampMillis());
      }
      uploader.write(audio);
    }
    if (chunk.eos()) {
      endAudio();
    }
  }

  private void endAudio() {
    input.end();
    requireNonNull(transcript).inputEnded();
    phase = Phase.DRAINING;
    uploader.end(this::uploaded);
  }

  private void uploaded() {
    phase = Phase.AWAITING_FINAL;
    pause.cancel();
    if (session == null) {
      finished();
    } else {
      session.finish();
    }
  }

  private void paused() {
    uploader.flush();
    if (session != null && uploader.isIdle()) {
      pause.cancel();
      uploader.pause();
      session.finish();
    }
  }

  private void abandon(Chunk.Failure cause) {
    input.end();
    closeSession();
    uploader.discard();
    if (transcript != null) {
      transcript.abort(cause);
    }
    transcript = null;
    phase = Phase.IDLE;
  }

  private AsrSession session() {
    if (session == null) {
      session = new AsrSession(config, loop, this);
      pause.after(config.pause);
    }
    return session;
  }

  private void closeSession() {
    pause.cancel();
    if (session != null) {
      session.close();
      session = null;
    }
  }

  @Override
  public void send(byte[] packet) {
    AsrSession current = session();
    if (config.interim && !input.isBareOpus()) {
      current.audio.addUploaded(packet);
    }
    pause.after(config.pause);
    current.send(packet);
    if (current.isBacklogged()) {
      uploader.pause();
    }
  }

  @Override
  public void badAudio(BadAudioException cause) {
    input.badAudio(cause);
  }

  @Override
  public void drained() {
    uploader.resume();
  }

  @Override
  public void received(AsrSession.Result result) {
    if (result.definite()) {
      RecentAudio audio = requireNonNull(session).audio;
      requireNonNull(transcript)
          .definite(
              result.text(),
              history -> audio.copy(result.startMillis(), result.endMillis(), history));
    } else {
      requireNonNull(transcript).hypothesis(result.text().isBlank() ? "" : result.text());
    }
  }

  @Override
  public void finished() {
    session = null;
    pause.cancel();
    if (phase != Phase.AWAITING_FINAL) {
      uploader.resume();
      return;
    }
    requireNonNull(transcript).end();
    transcript = null;
    phase = Phase.IDLE;
    if (loop.hasInputEnded()) {
      loop.finish();
    }
  }

  @Override
  public void failed(DoubaoException cause) {
    if (requireNonNull(session).foundStaleConnection(cause)) {
      session = session.again(loop, this);
      if (!session.isFinishing() && !session.isBacklogged()) {
        uploader.resume();
      }
      return;
    }
    boolean settled = session.isSettled();
    session = null;
    if (cause.kind() != DoubaoException.Kind.IDLE || phase == Phase.AWAITING_FINAL) {
      loop.abortInput(cause);
      requireNonNull(transcript).fail(cause.failure());
      throw cause;
    }
    loop.reportReconnect(cause);
    if (!settled) {
      requireNonNull(transcript).sessionLost(cause.failure());
    }
    finished();
  }
}
