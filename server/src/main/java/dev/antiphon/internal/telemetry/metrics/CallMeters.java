package dev.antiphon.internal.telemetry.metrics;

import static java.lang.System.Logger.Level.INFO;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.EndReason;
import dev.antiphon.internal.call.ForwardingCall;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.telemetry.log.CallTag;
import dev.antiphon.media.StreamException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.Map;

/// Counts each call's start and end, and writes the log's line for either.
final class CallMeters {
  private static final System.Logger LOG = System.getLogger(CallMeters.class.getName());

  private final RefusalMeters refusals;
  private final Family started;
  private final Family ended;
  private final Counter resumed;
  private final Counter inputDropped;

  CallMeters(MeterRegistry registry, RefusalMeters refusals) {
    this.refusals = refusals;
    started = new Family(registry, "antiphon.calls.started", "Calls started or resumed", "dialect");
    ended = new Family(registry, "antiphon.calls.ended", "Calls ended", "dialect", "how");
    resumed = new Family(registry, "antiphon.calls.resumed", "Calls resumed here").of();
    inputDropped =
        new Family(registry, "antiphon.input.dropped", "Messages of audio that were refused").of();
    for (Dialect dialect : Dialect.values()) {
      started.of(dialect.label);
      for (EndReason parting : EndReason.values()) {
        ended.of(dialect.label, parting.how());
      }
    }
  }

  CallGate watch(CallGate gate) {
    return new CallGate() {
      @Override
      public Call admit(Account account, Map<String, String> metadata) throws NoRoom {
        return meter(() -> gate.admit(account, metadata), account, Dialect.of(metadata), false);
      }

      @Override
      public Call readmit(Account account, Map<String, String> metadata, String callId)
          throws NoRoom {
        return meter(
            () -> gate.readmit(account, metadata, callId), account, Dialect.of(metadata), true);
      }
    };
  }

  @FunctionalInterface
  private interface Entry {
    Call attempt() throws NoRoom;
  }

  private Call meter(Entry entry, Account account, Dialect dialect, boolean again) throws NoRoom {
    try {
      Call call = entry.attempt();
      CallTag.set(call.id());
      return new MeteredCall(call, account, dialect, again);
    } catch (NoRoom noRoom) {
      refusals.count(dialect, noRoom.reason());
      throw noRoom;
    }
  }

  private final class MeteredCall extends ForwardingCall {
    private final Account account;
    private final Dialect dialect;
    private final boolean again;
    private long startNanos;
    private boolean running;

    MeteredCall(Call inner, Account account, Dialect dialect, boolean again) {
      super(inner);
      this.account = account;
      this.dialect = dialect;
      this.again = again;
    }

    @Override
    public void start(CallOptions options, CallClient client) {
      startNanos = System.nanoTime();
      started.of(dialect.label).increment();
      if (again) {
        resumed.increment();
      }
      LOG.log(
          INFO,
          "%s: %s (%s, account %s)"
              .formatted(id(), again ? "resumed" : "started", dialect.label, account.id()));
      running = true;
      super.start(options, client);
    }

    @Override
    public void hear(byte[] audio, int offset, int length) throws InterruptedException {
      try {
        super.hear(audio, offset, length);
      } catch (StreamException e) {
        inputDropped.increment();
        throw e;
      }
    }

    @Override
    public void close() {
      if (running) {
        running = false;
        String how = parting().how();
        ended.of(dialect.label, how).increment();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        LOG.log(INFO, String.format(Locale.ROOT, "%s: ended (%s, %.1f s)", id(), how, seconds));
      }
      super.close();
    }
  }
}
