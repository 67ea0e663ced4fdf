package dev.antiphon.providers.testing.doubao;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/// A strict stand-in, on one loopback port, for Doubao's streaming ASR, HTTP TTS, AST, Realtime
/// Dialogue and Realtime Duplex. It follows written descriptions, not the live service.
///
/// ```java
/// try (var doubao = new DoubaoSimulator().anyPace()) {       // base URL: doubao.baseUrl()
///   doubao.transcripts("book a table", "stop")
///       .reply(said -> Answer.of("Certainly.", 2000).heldAt(400))
///       .next(Service.DIALOGUE, Fault.refuseUpgrade(Refusal.BUSY));
///   // The client sends Tones.pcm(5, 16_000, 300), then silence, and hears tone 1.
///   assertThat(doubao.dialogue(0).utterances()).extracting(Heard::tone).containsExactly(5);
///   assertThat(doubao.violations()).isEmpty();
/// }
/// ```
///
/// **Hearing.** Loud audio is speech. Silence in the audio received ends it: after ASR's
/// `end_window_size`, Dialogue's `end_smooth_window_ms` (1500 unless set), 500 ms in Duplex and 400
/// ms in AST. **Speaking.** Each [Answer] is a different [Tones] tone, sent as fast as the client
/// reads. Speech interrupts it, and a few late events follow.
///
/// **Manual mode.** After [#manual], sessions start by themselves and the client is still checked,
/// but every other event is the test's to send:
///
/// ```java
/// DialogueSession session = doubao.manual(Service.DIALOGUE).dialogue(0); // waits for the client
/// session.awaitEvent("EndASR");
/// session.hypothesis("hello", false).asrEnded().sentenceStart(1, "Hi.").audio(7, 120_020);
/// ```
///
/// Every wait fails the test after 30 s. Each record keeps its first 20,000 items.
public final class DoubaoSimulator implements AutoCloseable {
  public static final String API_KEY = "simulated-api-key";
  public static final String APP_ID = "1234567890";
  public static final String ACCESS_KEY = "simulated-access-key";

  /// Lifts a limit.
  public static final Duration UNLIMITED = Duration.ofDays(365);

  private final Hub hub = new Hub();
  private final Script script = hub.script;
  private final Port port = new Port(hub);

  /// Stands for `https://openspeech.bytedance.com`.
  public String baseUrl() {
    return "http://127.0.0.1:" + port.number();
  }

  public URI uri() {
    return URI.create(baseUrl());
  }

  /// The words of an utterance; empty for noise. It is also asked during the utterance, for the
  /// hypotheses, which are the first words of its answer. It runs on the connection's reader.
  /// Unscripted, everyone says "hello there".
  public DoubaoSimulator transcript(Function<Heard, String> transcript) {
    script.transcript = transcript;
    return this;
  }

  /// The words of the next utterances, in order; the last repeats.
  public DoubaoSimulator transcripts(String... texts) {
    int first = script.utterances.get();
    return transcript(
        heard -> texts[Math.clamp((long) heard.number() - first, 0, texts.length - 1)]);
  }

  /// Dialogue's and Duplex's answer to a transcript or text query. While it blocks, the response is
  /// pending. Unscripted: "You said: …", 400 ms long.
  public DoubaoSimulator reply(Function<String, Answer> reply) {
    script.reply = reply;
    return this;
  }

  /// AST's answer to a transcript, on the connection's reader. Unscripted: "Translated: …", 400 ms.
  public DoubaoSimulator translation(Function<String, Answer> translation) {
    script.translation = translation;
    return this;
  }

  /// TTS's answer to a text. It may block. Unscripted: 20 ms for each character.
  public DoubaoSimulator speech(Function<String, Answer> speech) {
    script.speech = speech;
    return this;
  }

  /// Sends the audio of TTS, Dialogue and Duplex at this multiple of real time.
  public DoubaoSimulator replySpeed(double speed) {
    script.replySpeed = speed;
    return this;
  }

  /// The silence that ends an utterance in later sessions, whatever they ask for.
  public DoubaoSimulator endOfSpeech(Duration silence) {
    script.endOfSpeechMillis = (int) silence.toMillis();
    return this;
  }

  /// How far an upload may run ahead of real time, or in AST and Duplex behind it. At first 5 s.
  /// Dialogue, Duplex and AST allow a fifth of it ahead of their session's own clock.
  public DoubaoSimulator paceSlack(Duration slack) {
    script.paceSlack = slack;
    return this;
  }

  public DoubaoSimulator anyPace() {
    return paceSlack(UNLIMITED);
  }

  /// How long a session may go without input. At first 8 s in ASR and AST and 60 s in Duplex; in
  /// Dialogue 10 s in the default input mode and 10 minutes in the others.
  public DoubaoSimulator idleLimit(Service service, Duration limit) {
    script.idleLimits.put(service, limit);
    return this;
  }

  /// The account has not enabled this resource.
  public DoubaoSimulator withhold(String resourceId) {
    script.withheldResources.add(resourceId);
    return this;
  }

  /// How many sessions Dialogue and Duplex each start in a minute. At first 60, as for a new app.
  public DoubaoSimulator startsPerMinute(int quota) {
    script.startsPerMinute = quota;
    return this;
  }

  public DoubaoSimulator withoutQuota() {
    return startsPerMinute(Integer.MAX_VALUE);
  }

  /// For load tests: has no quota, and keeps counts and violations but no sessions, events or
  /// audio.
  public DoubaoSimulator withoutRecording() {
    script.recording = false;
    return withoutQuota();
  }

  /// Queues faults: one for each of the service's next connections.
  public DoubaoSimulator next(Service service, Fault... faults) {
    hub.desk(service).next.addAll(List.of(faults));
    return this;
  }

  /// Sets the fault of all the service's later connections; [Fault#none] ends it.
  public DoubaoSimulator always(Service service, Fault fault) {
    hub.desk(service).always = fault;
    return this;
  }

  /// Short for `always(service, Fault.manual())`.
  public DoubaoSimulator manual(Service service) {
    return always(service, Fault.manual());
  }

  /// Drops every socket without a word.
  public void killConnections() {
    port.killAll();
  }

  /// Drops one open connection, and tells whether there was any.
  public boolean killOne(RandomGenerator random) {
    List<Session> open = hub.open().stream().filter(Session::isOpen).toList();
    if (!open.isEmpty()) {
      open.get(random.nextInt(open.size())).kill();
    }
    return !open.isEmpty();
  }

  /// Waits for an ASR session. Each service counts from 0 the sessions that it did not refuse.
  public AsrSession asr(int index) {
    return (AsrSession) session(Service.ASR, index);
  }

  public TtsSession tts(int index) {
    return (TtsSession) session(Service.TTS, index);
  }

  public AstSession ast(int index) {
    return (AstSession) session(Service.AST, index);
  }

  public DialogueSession dialogue(int index) {
    return (DialogueSession) session(Service.DIALOGUE, index);
  }

  public DuplexSession duplex(int index) {
    return (DuplexSession) session(Service.DUPLEX, index);
  }

  public Session session(Service service, int index) {
    await(() -> sessions(service).size() > index, service + " session number " + index);
    return sessions(service).get(index);
  }

  public List<Session> sessions(Service service) {
    return hub.desk(service).sessions.list();
  }

  /// How many upgrades or TTS requests have arrived, refused ones included.
  public int attempts(Service service) {
    return hub.desk(service).attempts.count();
  }

  /// When each arrived, by [System#nanoTime].
  public List<Long> attemptNanos(Service service) {
    return hub.desk(service).attempts.list();
  }

  public void awaitAttempts(Service service, int count) {
    await(() -> attempts(service) >= count, count + " attempts at " + service);
  }

  /// WebSockets, and TTS requests in progress.
  public int openConnections() {
    return hub.open().size();
  }

  /// The same, and idle HTTP connections too.
  public int openSockets() {
    return port.openSockets();
  }

  public void awaitOpenConnections(int count) {
    await(() -> openConnections() == count, count + " open connections");
  }

  /// The longest that any write to a socket has taken, one still in progress included. A busy
  /// machine adds to it.
  public Duration longestBlockedSend() {
    return port.longestSend();
  }

  /// What the client did wrong. Injected faults are not listed, nor the time-outs that a correct
  /// client meets: an idle ASR session, and Dialogue's limit in the modes that allow pauses.
  public List<String> violations() {
    return hub.violations.list();
  }

  public String awaitViolation() {
    await(() -> hub.violations.count() > 0, "a violation");
    return violations().getFirst();
  }

  @Override
  public void close() {
    port.close();
  }

  private void await(BooleanSupplier condition, String what) {
    hub.monitor.await(
        condition,
        () -> "%s; %d are open; violations: %s".formatted(what, openConnections(), violations()));
  }
}
