package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.ForwardingClient;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.codec.AudioLevel;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/// Ends a call in which the caller has said and typed nothing for too long.
///
/// The caller's words start the time anew. A response only stops it, or an agent that keeps
/// prompting a silent line would keep the call for ever.
///
/// **Threads.** The reader and the writer only raise flags. A thread of its own looks at them ten
/// times in each idle period.
final class IdleWatch implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(IdleWatch.class.getName());
  private static final int LOOKS = 10;

  /// A client need not answer a function call, so the wait for it has an end too.
  private static final int PERIODS_ON_HOLD = 3;

  /// Sound may be words that are yet to be recognised, but not for longer than a turn can last.
  private static final Duration LONGEST_TURN = Duration.ofMinutes(6);

  /// Leaves time for recognition after a sound.
  private static final int LOOKS_AFTER_SOUND = 3;

  private final Call call;
  private final Duration limit;
  private final Scope scope;
  private final AtomicBoolean words = new AtomicBoolean();
  private final AtomicBoolean sound = new AtomicBoolean();
  private final AtomicInteger responses = new AtomicInteger();
  private final AtomicInteger functionCalls = new AtomicInteger();
  private volatile boolean speaking;

  // The looking thread's own.
  private int idleLooks;
  private int looksSinceSound = LOOKS_AFTER_SOUND;

  IdleWatch(Call call, Duration limit) {
    this.call = call;
    this.limit = limit;
    scope = new Scope(call::threadDied);
  }

  void start() {
    scope.fork(call.id() + "-idle", this::run);
  }

  private void run() throws InterruptedException {
    do {
      Thread.sleep(limit.dividedBy(LOOKS));
    } while (!look());
    String message =
        "The call reached its idle limit of %d seconds: nobody spoke or typed."
            .formatted(limit.toSeconds());
    LOG.log(System.Logger.Level.INFO, call.id() + ": " + message);
    call.end(CallClient.Ending.EXPIRED, new Problem(Problem.Kind.CALL_IDLE, message));
  }

  /// A tenth of the limit has passed. Returns whether the call is to end.
  boolean look() {
    looksSinceSound = sound.getAndSet(false) || speaking ? 0 : looksSinceSound + 1;
    if (words.getAndSet(false)) {
      idleLooks = 0;
      looksSinceSound = LOOKS_AFTER_SOUND;
      return false;
    }
    if (responses.get() > 0) {
      return false;
    }
    int overdue = ++idleLooks - LOOKS * (functionCalls.get() > 0 ? PERIODS_ON_HOLD : 1);
    return overdue >= 0
        && (looksSinceSound >= LOOKS_AFTER_SOUND
            || limit.multipliedBy(overdue).dividedBy(LOOKS).compareTo(LONGEST_TURN) >= 0);
  }

  /// Reader. Other commands are what clients send by themselves, to keep a connection open.
  void submitted(Command command) {
    if (command instanceof Command.AddItem add && add.item() instanceof Item.FunctionOutput) {
      functionCalls.updateAndGet(count -> Math.max(0, count - 1));
    }
    if (command instanceof Command.AddItem || command instanceof Command.Respond) {
      words.set(true);
    }
  }

  /// Reader: audio of a push-to-talk turn, in which no detector looks for speech.
  void pushed(AudioFormat.Encoding encoding, byte[] audio, int offset, int length) {
    if (!sound.get() && AudioLevel.maySound(encoding, audio, offset, length)) {
      sound.set(true);
    }
  }

  private void sent(CallEvent event) {
    switch (event) {
      case CallEvent.ResponseCreated _ -> responses.incrementAndGet();
      case CallEvent.ResponseDone _ -> responses.decrementAndGet();
      case CallEvent.FunctionCalled called when !called.part().outOfBand() ->
          functionCalls.incrementAndGet();
      case CallEvent.SpeechStarted _ -> speaking = true;
      case CallEvent.SpeechStopped _, CallEvent.InputCleared _ -> {
        sound.compareAndSet(false, speaking);
        speaking = false;
      }
      case CallEvent.PartialTranscript partial when !partial.text().isBlank() -> words.set(true);
      case CallEvent.Transcribed whole when !whole.text().isBlank() -> words.set(true);
      case CallEvent.TranscriptionFailed _ -> words.set(true);
      default -> {}
    }
  }

  /// The same client, whose events are watched.
  CallClient watch(CallClient client) {
    return new ForwardingClient(client) {
      @Override
      public void send(CallEvent event) throws IOException {
        sent(event);
        super.send(event);
      }
    };
  }

  @Override
  public void close() {
    scope.close();
  }
}
