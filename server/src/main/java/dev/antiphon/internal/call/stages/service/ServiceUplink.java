package dev.antiphon.internal.call.stages.service;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.core.ServiceInput;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.call.stages.service.SpeechService.Ability;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.Usage;
import dev.antiphon.media.internal.codec.OpusPackets;
import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.speech.Greeting;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The reader's side of a relay: puts the client's audio and text on a [ServiceConnection], as they
/// came.
///
/// The connection opens with the first input, by when a client has sent its settings. A later
/// change of them takes a new connection, which waits for a quiet moment unless the input itself
/// has changed.
///
/// **Threads.** The reader's, except for [#audioMillis].
final class ServiceUplink {
  private static final int PIECES_PER_SECOND = 5;
  private static final long MIN_TURN_MICROS = 100_000;
  private static final int MAX_TEXT_CHARS = 20_000;

  /// A push-to-talk turn; its route has the id of its item.
  record Turn(String id, long millis) {}

  private final CallResources call;
  private final SpeechService service;
  private final Supplier<ReplyBuffer> beginReply;
  private final ClientTools tools;
  private final HeldAudio held;
  private CallOptions options;
  private @Nullable ServiceConnection connection;
  private boolean outdated;
  private @Nullable Chunk route;
  private long routeMicros;
  private String unsentText = "";
  private volatile long audioMicros;

  ServiceUplink(
      CallResources call,
      SpeechService service,
      CallOptions options,
      Supplier<ReplyBuffer> beginReply,
      ClientTools tools) {
    this.call = call;
    this.service = service;
    this.options = options;
    this.beginReply = beginReply;
    this.tools = tools;
    held = new HeldAudio(call.memory());
    call.scope().own(held);
  }

  /// Any thread: how much audio the client has sent.
  long audioMillis() {
    return audioMicros / 1000;
  }

  boolean isPushToTalk() {
    return service.pushesToTalk(options);
  }

  boolean isBetweenTurns() {
    return isPushToTalk() && route == null;
  }

  void configure(CallOptions changed) {
    boolean inputChanged =
        service.pushesToTalk(changed) != isPushToTalk()
            || !changed.inputFormat().equals(options.inputFormat());
    boolean setupChanged =
        !changed.reply().equals(options.reply())
            || !service.endWindow(changed).equals(service.endWindow(options));
    outdated |= connection != null && setupChanged;
    options = changed;
    if (inputChanged) {
      held.clear();
      disconnect();
    }
  }

  /// Before audio: says whether it starts a push-to-talk turn. An outdated connection is replaced
  /// at such a start or, in continuous mode, while the call is `idle`.
  boolean startsTurn(boolean idle) {
    boolean press = isBetweenTurns();
    if (outdated && (press || (idle && !isPushToTalk()))) {
      disconnect();
    }
    return press;
  }

  void sendHeld() throws InterruptedException {
    for (HeldAudio.Piece piece = held.poll(); piece != null; piece = held.poll()) {
      send(piece.bytes(), piece.micros(), piece.arrivalNanos());
    }
  }

  /// Sends the audio in pieces or, with `hold`, keeps them for [#sendHeld].
  void hear(byte[] audio, int offset, int length, boolean hold) throws InterruptedException {
    AudioFormat format = options.inputFormat();
    if (format.encoding() == AudioFormat.Encoding.OPUS) {
      take(
          Arrays.copyOfRange(audio, offset, offset + length),
          OpusPackets.micros(audio, offset, length),
          hold);
      return;
    }
    int bytesPerSample = format.encoding() == AudioFormat.Encoding.PCM ? 2 : 1;
    int piece = format.rate() / PIECES_PER_SECOND * bytesPerSample;
    for (int done = 0; done < length; done += piece) {
      int size = Math.min(piece, length - done);
      take(
          Arrays.copyOfRange(audio, offset + done, offset + done + size),
          1_000_000L * (size / bytesPerSample) / format.rate(),
          hold);
    }
  }

  private void take(byte[] bytes, long micros, boolean hold) throws InterruptedException {
    long now = System.nanoTime();
    if (hold) {
      held.add(new HeldAudio.Piece(bytes, micros, now), options.inputFormat().encoding());
    } else {
      send(bytes, micros, now);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // The reader is the only writer.
  private void send(byte[] bytes, long micros, long arrivalNanos) throws InterruptedException {
    Chunk open = route;
    if (open == null) {
      Chunk first = newRoute();
      connection().write(first.audio(options.inputFormat(), bytes).beginning(), arrivalNanos);
      route = first;
      routeMicros = 0;
    } else {
      connection().write(open.audio(options.inputFormat(), bytes), arrivalNanos);
    }
    routeMicros += micros;
    audioMicros += micros;
  }

  private static Chunk newRoute() {
    return Chunk.route(Ids.next("item"), Chunk.Role.USER, "", "");
  }

  /// Whether the audio since the last commit, sent or held, is long enough to be a turn.
  boolean hasTurn() {
    return (route == null ? 0 : routeMicros) + held.micros() >= MIN_TURN_MICROS;
  }

  /// Ends the push-to-talk turn, which takes the place of any text that was typed before.
  Turn endTurn() throws InterruptedException {
    Chunk open = requireNonNull(route);
    connection().write(open.audio(options.inputFormat(), new byte[0]).ending());
    route = null;
    unsentText = "";
    return new Turn(open.streamId(), routeMicros / 1000);
  }

  void clear() throws InterruptedException {
    held.clear();
    withdrawTurn();
  }

  /// Takes back a push-to-talk turn. Continuous audio has already been heard.
  private void withdrawTurn() throws InterruptedException {
    if (route != null && isPushToTalk()) {
      connection().write(route.failing(Chunk.Failure.INTERRUPTED));
      route = null;
    }
  }

  /// Only as the first input, since the service would speak it over whatever is under way.
  void greet(String text) throws InterruptedException {
    if (connection == null && !text.isBlank() && service.can(Ability.CONVERSE)) {
      connection().write(Greeting.of(text));
    }
  }

  void cancelReply() throws InterruptedException {
    if (connection != null && service.can(Ability.CONVERSE)) {
      connection.write(
          Chunk.route("", Chunk.Role.MODEL, "", Chunk.ASSISTANT)
              .failing(Chunk.Failure.INTERRUPTED));
    }
  }

  /// Keeps what the user has typed since the last reply, for the next request.
  void noteTyped(Item.Role role, String text) {
    if (role == Item.Role.ASSISTANT) {
      unsentText = ""; // The client is restoring a history.
    } else if (role == Item.Role.USER && service.can(Ability.TEXT_TURNS)) {
      String joined = Transcripts.join(unsentText, text);
      unsentText = joined.length() > MAX_TEXT_CHARS ? text : joined;
    }
  }

  /// Before a request: says whether typed text starts a turn, for which an outdated connection is
  /// replaced.
  boolean startsTextTurn() {
    boolean typed = !unsentText.isBlank();
    if (typed && outdated) {
      disconnect();
    }
    return typed;
  }

  /// Sends what was typed as one turn.
  void sendTyped() throws InterruptedException {
    sendText(unsentText);
    unsentText = "";
  }

  void sendText(String text) throws InterruptedException {
    withdrawTurn();
    connection().write(newRoute().text(text).beginning().ending());
  }

  /// Any thread.
  private void countTokens(Usage usage) {
    if (usage.unit() == Usage.Unit.TOKEN) {
      int input = Math.clamp(usage.input() + usage.cachedInput(), 0, Integer.MAX_VALUE);
      int output = Math.clamp(usage.output(), 0, Integer.MAX_VALUE);
      call.inbox().post(new ServiceInput.TokensReported(input, output));
    }
  }

  private ServiceConnection connection() {
    if (connection == null) {
      ReplyOptions reply = options.reply();
      boolean opus = reply.format().encoding() == AudioFormat.Encoding.OPUS;
      var router = new OutputRouter(call.id(), call.inbox(), service, beginReply);
      var setup =
          new SpeechService.Setup(
              isPushToTalk(),
              service.endWindow(options),
              opus ? AudioFormat.Encoding.OPUS : AudioFormat.Encoding.PCM,
              reply,
              service.can(Ability.TOOLS) ? tools.handlers(reply, router) : List.of(),
              call.id(),
              this::countTokens);
      connection =
          new ServiceConnection(
              call, service, service.transformers().apply(setup), isPushToTalk(), router);
    }
    return connection;
  }

  private void disconnect() {
    if (connection != null) {
      connection.close();
    }
    connection = null;
    route = null;
    outdated = false;
  }
}
