package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/// One WebSocket connection, or one TTS request: what the client sent on it, and the means to
/// disturb it. Each service's subclass adds the events that a test can send in manual mode.
///
/// Any thread may call the public methods. Whatever is sent after the end is dropped.
public abstract class Session {
  static final int BLOCK_MILLIS = 200;

  private static final long CLOSE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);

  /// A client's message other than audio.
  ///
  /// @param name the vendor's: `StartSession`, `EndASR`, `response.cancel`. ASR and TTS have
  ///   `Request`, and ASR has `LastPacket`
  /// @param audioMillis how much audio had arrived before it
  public record Event(String name, JsonNode body, int audioMillis) {}

  record Trigger(Predicate<Session> due, Consumer<Session> action) {}

  /// What a session is made from.
  record Context(Service service, Peer peer, Request request, String logId, Hub hub) {}

  final Service service;
  final Peer peer;
  final Request request;
  final Hub hub;
  final Script script;
  final Pace pace = new Pace();
  final List<Trigger> triggers = new CopyOnWriteArrayList<>();

  volatile Refusal upgradeRefusal;
  volatile Refusal startRefusal;
  volatile boolean startHeld;
  volatile boolean manual;
  volatile boolean ignoresClose;
  volatile boolean gzip;
  volatile boolean finished;
  volatile String lastEvent = "";
  volatile Voice voice;
  volatile long lastInputNanos = System.nanoTime();

  private final String logId;
  private final Monitor monitor = new Monitor();
  private final Bounded<Event> events = new Bounded<>();
  private final Bounded<byte[]> packets = new Bounded<>();
  private final Bounded<Heard> utterances = new Bounded<>();
  private final Bounded<Integer> tones = new Bounded<>();
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final AtomicLong samples = new AtomicLong();
  private final AtomicInteger spokenMillis = new AtomicInteger();
  private final AtomicBoolean ending = new AtomicBoolean();
  private volatile JsonNode config;
  private volatile CountDownLatch readGate = new CountDownLatch(0);
  private volatile boolean started;
  private volatile boolean closed;

  Session(Context context) {
    service = context.service();
    peer = context.peer();
    request = context.request();
    logId = context.logId();
    hub = context.hub();
    script = hub.script;
  }

  public Service service() {
    return service;
  }

  public String path() {
    return request.path();
  }

  /// A request header, by its name in any case; empty if absent.
  public String header(String name) {
    return request.header(name);
  }

  public String logId() {
    return logId;
  }

  /// The message that started the session. AST's is shown as JSON, with the vendor's field names.
  public JsonNode config() {
    return config;
  }

  public List<Event> events() {
    return events.list();
  }

  public List<String> eventNames() {
    return events().stream().map(Event::name).toList();
  }

  /// The audio packets received, as they were sent.
  public List<byte[]> packets() {
    return packets.list();
  }

  public int audioMillis() {
    return (int) (samples.get() / Ear.SAMPLES_PER_MILLI);
  }

  /// The complete utterances in the audio received.
  public List<Heard> utterances() {
    return utterances.list();
  }

  /// The tones of the scripted answers, in order.
  public List<Integer> tones() {
    return tones.list();
  }

  /// How much audio has been written to the socket.
  public int spokenMillis() {
    return spokenMillis.get();
  }

  /// Whether the session reached its protocol's orderly end.
  public boolean isFinished() {
    return finished;
  }

  /// Whether neither side has begun to close.
  public boolean isOpen() {
    return !ending.get();
  }

  public Event awaitEvent(String name) {
    return awaitEvent(name, 0);
  }

  /// Waits for an event; `index` counts those of that name from 0.
  public Event awaitEvent(String name, int index) {
    Supplier<List<Event>> named =
        () -> events().stream().filter(e -> e.name().equals(name)).toList();
    await(() -> named.get().size() > index, name + " number " + index);
    return named.get().get(index);
  }

  /// Waits until this much audio has arrived in all.
  public void awaitAudio(int millis) {
    await(() -> audioMillis() >= millis, millis + " ms of audio");
  }

  /// Waits until this much audio has been sent in all.
  public void awaitSpoken(int millis) {
    await(() -> spokenMillis() >= millis, millis + " ms of its own audio to be sent");
  }

  /// Waits until the socket is closed, or the TTS response is over.
  public void awaitClosed() {
    await(() -> closed, "the end of the connection");
  }

  /// Sends a tone in the session's output format, in multiples of 20 ms. All of it has been written
  /// when this returns.
  public void audio(int tone, int millis) {
    for (int left = millis; left > 0; left -= BLOCK_MILLIS) {
      speak(tone, Math.min(left, BLOCK_MILLIS), false);
    }
  }

  /// Sends any bytes as one audio message.
  public abstract void audio(byte[] bytes);

  /// Sends any bytes as a binary WebSocket message.
  public void sendBinary(byte[] message) {
    peer.send(Peer.BINARY, message);
  }

  /// Sends a text WebSocket message: an event in Duplex, an error report elsewhere.
  public void sendText(String message) {
    peer.send(Peer.TEXT, message.getBytes(UTF_8));
  }

  /// Answers the request to start. Only a test that uses [Fault#holdStart] needs to.
  public void confirmStart() {
    lastInputNanos = System.nanoTime();
    started = true;
    sendStarted();
    progress();
  }

  /// Sends an error in the service's own way, and closes.
  public void fail(Refusal refusal) {
    if (beginEnding()) {
      sendError(refusal);
      sendEnd("");
    }
  }

  /// Closes with code 1000, or ends the TTS body, whether or not the work is done.
  public void closeNormally() {
    closeNormally("");
  }

  void closeNormally(String reason) {
    if (beginEnding()) {
      sendEnd(reason);
    }
  }

  /// Drops the socket without a word.
  public void kill() {
    ending.set(true);
    peer.close();
    resumeReading();
  }

  /// Until [#resumeReading] or [#kill], not even the client's departure is noticed.
  public void stopReading() {
    if (readGate.getCount() == 0) {
      readGate = new CountDownLatch(1);
    }
  }

  public void resumeReading() {
    lastInputNanos = System.nanoTime();
    readGate.countDown();
  }

  abstract void receive(Peer.Message message);

  abstract void sendStarted();

  abstract void sendError(Refusal refusal);

  /// How long the service waits for input in its present state, given the limit a test has set.
  abstract Duration idleLimit(Optional<Duration> chosen);

  abstract void timeOut();

  void sendEnd(String reason) {
    peer.sendClose(1000, reason);
  }

  boolean isManual() {
    return manual;
  }

  boolean isStarted() {
    return started;
  }

  /// Reads the WebSocket to its end, on the connection's thread.
  void serve() throws IOException, InterruptedException {
    peer.upgrade(request, logId);
    progress();
    while (true) {
      Peer.Message message = peer.readMessage();
      readGate.await();
      if (message.opcode() != Peer.CLOSE) {
        if (isOpen()) {
          guarded(() -> receive(message));
        }
      } else if (!ignoresClose) {
        ending.set(true);
        peer.sendClose(1000, "");
        return;
      } else if (finished && isOpen() && service != Service.ASR) {
        hub.violation(service, "the close frame came before the answer to the farewell");
      }
    }
  }

  /// Takes a start request that has passed its checks.
  void start(String name, JsonNode message) {
    config = message;
    finished = false;
    record(name, message);
    boolean rationed = service == Service.DIALOGUE || service == Service.DUPLEX;
    if (rationed && !hub.desk(service).admitsStart(script.startsPerMinute)) {
      startRefusal = Refusal.TOO_MANY_STARTS;
    }
    if (startRefusal != null) {
      fail(startRefusal);
      return;
    }
    if (!startHeld) {
      confirmStart();
    }
    hub.publish(this);
  }

  void record(String name, JsonNode body) {
    events.add(new Event(name, body, audioMillis()), script.recording);
    lastEvent = name;
    progress();
  }

  void record(Heard heard) {
    utterances.add(heard, script.recording);
  }

  /// Takes an audio packet that has passed its checks.
  void accept(byte[] packet, int sampleCount, boolean steady) {
    pace.check(sampleCount, script.paceSlack, steady);
    if (service != Service.ASR) {
      pace.checkRealTime(samples.get() + sampleCount, script.paceSlack.dividedBy(5));
    }
    packets.add(packet, script.recording);
    samples.addAndGet(sampleCount);
    progress();
  }

  int toneFor(Answer answer) {
    int next = script.answers.incrementAndGet();
    int tone = (answer.tone == Answer.UNSET ? next : answer.tone) % Tones.COUNT;
    tones.add(tone, script.recording);
    return tone;
  }

  /// Sends a block as two messages, cut inside an Ogg page; TTS also cuts inside a sample.
  void speak(int tone, int millis, boolean last) {
    byte[] block = voice.render(tone, millis, last);
    int cut = service == Service.TTS ? (block.length / 3) | 1 : (block.length / 3) & ~3;
    audio(Arrays.copyOf(block, cut));
    byte[] rest = Arrays.copyOfRange(block, cut, block.length);
    if (last) {
      lastAudio(rest);
    } else {
      audio(rest);
    }
    spokenMillis.addAndGet(millis);
    progress();
  }

  void lastAudio(byte[] bytes) {
    audio(bytes);
  }

  /// Runs work on a thread that is interrupted when the session ends.
  void spawn(Runnable work) {
    Thread.startVirtualThread(
        () -> {
          threads.add(Thread.currentThread());
          try {
            if (!closed) {
              guarded(work);
            }
          } finally {
            threads.remove(Thread.currentThread());
          }
        });
  }

  void guarded(Runnable work) {
    try {
      work.run();
    } catch (Refused refused) {
      refuse(refused.refusal);
    } catch (RuntimeException | AssertionError e) {
      if (isOpen()) {
        refuse(new Refusal(500, 55000000, "the simulator or its script failed: " + e));
      }
    }
  }

  void refuse(Refusal refusal) {
    hub.violation(service, refusal.code() + " " + refusal.text());
    fail(refusal);
  }

  /// Called by the simulator's one timer, which must not block.
  void watch(long nowNanos) {
    long idleNanos = nowNanos - lastInputNanos;
    if (!isOpen()) {
      if (idleNanos > CLOSE_WAIT_NANOS && !ignoresClose) {
        kill();
      }
    } else if (started && !finished && readGate.getCount() == 0) {
      if (idleNanos > idleLimit(Optional.ofNullable(script.idleLimits.get(service))).toNanos()) {
        lastInputNanos = nowNanos;
        spawn(this::timeOut);
      }
    }
  }

  void release() {
    ending.set(true);
    hub.remove(this);
    closed = true;
    monitor.changed();
  }

  void stopThreads() {
    threads.forEach(Thread::interrupt);
  }

  private boolean beginEnding() {
    lastInputNanos = System.nanoTime();
    return ending.compareAndSet(false, true);
  }

  private void progress() {
    for (Trigger trigger : List.copyOf(triggers)) {
      if (trigger.due().test(this) && triggers.remove(trigger)) {
        trigger.action().accept(this);
      }
    }
    monitor.changed();
  }

  private void await(BooleanSupplier condition, String what) {
    monitor.await(
        condition,
        () ->
            "%s on %s; it has %s and %d ms of audio; violations: %s"
                .formatted(what, service, eventNames(), audioMillis(), hub.violations.list()));
  }
}
