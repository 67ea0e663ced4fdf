package dev.antiphon.internal.telemetry.metrics;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.CallWatcher;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.media.StreamException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// Gives each call a watcher as its pipeline opens.
record WatchedPipelines(
    Pipeline.Factory inner,
    AudioMeters audio,
    TurnMeters turns,
    ProviderMeters providers,
    LogRedaction discretion)
    implements Pipeline.Factory {
  private static final System.Logger LOG = System.getLogger(WatchedPipelines.class.getName());
  private static final long NEVER = Long.MIN_VALUE;

  @Override
  public Pipeline open(CallContext call, CallOptions options) {
    call.outbox().tell(new Watcher(call.id()));
    audio.follow(call);
    return inner.open(call, options);
  }

  @Override
  public boolean isLate() {
    return inner.isLate();
  }

  private final class Watcher implements CallWatcher {
    private final String callId;

    /// When the turn that awaits its answer was committed.
    private final AtomicLong committedNanos = new AtomicLong(NEVER);

    Watcher(String callId) {
      this.callId = callId;
    }

    @Override
    public void posted(CallEvent event) {
      switch (event) {
        case CallEvent.Decided decided -> turns.decided(decided);
        case CallEvent.Latency latency -> turns.waited(latency);
        case CallEvent.SpeechStarted _ -> committedNanos.set(NEVER);
        case CallEvent.InputCommitted _ -> committedNanos.set(System.nanoTime());
        case CallEvent.Transcribed speech -> {
          providers.used(speech);
          quote("caller", speech.text());
        }
        case CallEvent.ItemAdded(Item.Message typed, _) when typed.role() == Item.Role.USER ->
            quote("caller", typed.text());
        case CallEvent.MessageDone done -> quote("agent", done.item().text());
        case CallEvent.ResponseDone done -> {
          turns.responded(done.outcome());
          providers.used(done);
        }
        default -> {}
      }
    }

    private void quote(String speaker, @Nullable String text) {
      if (discretion == LogRedaction.OPEN && text != null && !text.isEmpty()) {
        // An embedder's log may not keep a record to one line, as ours does.
        String line = text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
        LOG.log(System.Logger.Level.INFO, callId + ": " + speaker + ": " + line);
      }
    }

    @Override
    public void replyBegan() {
      long committed = committedNanos.getAndSet(NEVER);
      if (committed != NEVER) {
        turns.answeredAfter(System.nanoTime() - committed);
      }
    }

    @Override
    public void burst(int sent, long micros, int late, int dropped) {
      audio.burst(sent, micros, late, dropped);
    }

    @Override
    public void failed(Problem.Kind kind) {
      providers.failed(kind);
    }

    @Override
    public void reconnected() {
      providers.reconnected();
    }

    @Override
    public String forLog(StreamException failure) {
      return discretion.describe(failure);
    }

    @Override
    public Throwable redacted(Throwable thrown) {
      return discretion.redact(thrown);
    }
  }
}
