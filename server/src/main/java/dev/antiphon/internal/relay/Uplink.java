package dev.antiphon.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.relay.SpeechService.Ability;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.OpusPackets;
import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.speech.Greeting;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The reader's side of a relay: puts the client's audio and text on a [Link], as they came.
///
/// The link opens with the first input, by when a client has sent its settings. A later change of
/// them takes a new link, which waits for a quiet moment unless the input itself has changed.
///
/// **Threads.** The reader's, except for [#audioMillis].
final class Uplink {
  private static final int PIECES_PER_SECOND = 5;
  private static final long MIN_TURN_MICROS = 100_000;
  private static final int MAX_TEXT_CHARS = 20_000;

  /// A push-to-talk turn; its route has the id of its item.
  record Turn(String id, long millis) {}

  private final CallContext call;
  private final SpeechService service;
  private final Link.Listener listener;
  private final ClientTools tools;
  private final TokenCount tokens;
  private final HeldAudio held;
  private CallOptions options;
  private @Nullable Link link;
  private boolean linkOutdated;
  private @Nullable Chunk route;
  private long routeMicros;
  private String unsentText = "";
  private volatile long audioMicros;

  Uplink(
      CallContext call,
      SpeechService service,
      CallOptions options,
      Link.Listener listener,
      ClientTools tools,
      TokenCount tokens) {
    this.call = call;
    this.service = service;
    this.options = options;
    this.listener = listener;
    this.tools = tools;
    this.tokens = tokens;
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
    linkOutdated |= link != null && setupChanged;
    options = changed;
    if (inputChanged) {
      held.clear();
      closeLink();
    }
  }

  /// Before audio: replaces an outdated link if the call is `idle`, and says whether the audio
  /// starts a push-to-talk turn.
  boolean startsTurn(boolean idle) {
    boolean press = isBetweenTurns();
    if (linkOutdated && (press || (idle && !isPushToTalk()))) {
      closeLink();
    }
    return press;
  }

  void hear(byte[] audio, int offset, int length) throws InterruptedException {
    cut(audio, offset, length, false);
  }

  /// Keeps the audio back for [#sendHeld].
  void hold(byte[] audio, int offset, int length) throws InterruptedException {
    cut(audio, offset, length, true);
  }

  void sendHeld() throws InterruptedException {
    for (HeldAudio.Piece piece = held.poll(); piece != null; piece = held.poll()) {
      send(piece.bytes(), piece.micros(), piece.arrivalNanos());
    }
  }

  private void cut(byte[] audio, int offset, int length, boolean hold) throws InterruptedException {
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
      link().write(first.audio(options.inputFormat(), bytes).beginning(), arrivalNanos);
      route = first;
      routeMicros = 0;
    } else {
      link().write(open.audio(options.inputFormat(), bytes), arrivalNanos);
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
    link().write(open.audio(options.inputFormat(), new byte[0]).ending());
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
      link().write(route.failing(Chunk.Failure.INTERRUPTED));
      route = null;
    }
  }

  /// Only as the first input, since the service would speak it over whatever is under way.
  void greet(String text) throws InterruptedException {
    if (link == null && !text.isBlank() && service.can(Ability.CONVERSE)) {
      link().write(Greeting.of(text));
    }
  }

  void cancelReply() throws InterruptedException {
    if (link != null && service.can(Ability.CONVERSE)) {
      link.write(
          Chunk.route("", Chunk.Role.MODEL, "", Chunk.ASSISTANT)
              .failing(Chunk.Failure.INTERRUPTED));
    }
  }

  /// Keeps what the user has typed since the last reply, for the next request.
  void note(Item.Role role, String text) {
    if (role == Item.Role.ASSISTANT) {
      unsentText = ""; // The client is restoring a history.
    } else if (role == Item.Role.USER && service.can(Ability.TEXT_TURNS)) {
      String joined = Transcripts.join(unsentText, text);
      unsentText = joined.length() > MAX_TEXT_CHARS ? text : joined;
    }
  }

  /// Before a request: says whether typed text starts a turn, for which an outdated link is
  /// replaced.
  boolean startsTextTurn() {
    boolean typed = !unsentText.isBlank();
    if (typed && linkOutdated) {
      closeLink();
    }
    return typed;
  }

  /// Sends what was typed as one turn.
  void sendText() throws InterruptedException {
    withdrawTurn();
    link().write(newRoute().text(unsentText).beginning().ending());
    unsentText = "";
  }

  private Link link() {
    if (link == null) {
      ReplyOptions reply = options.reply();
      boolean opus = reply.format().encoding() == AudioFormat.Encoding.OPUS;
      var router = new OutputRouter(call, listener);
      var setup =
          new SpeechService.Setup(
              isPushToTalk(),
              service.endWindow(options),
              opus ? AudioFormat.Encoding.OPUS : AudioFormat.Encoding.PCM,
              reply,
              service.can(Ability.TOOLS) ? tools.handlers(reply, router) : List.of(),
              call.id(),
              tokens::add);
      link = new Link(call, service, service.transformers().apply(setup), isPushToTalk(), router);
    }
    return link;
  }

  private void closeLink() {
    if (link != null) {
      link.close();
    }
    link = null;
    route = null;
    linkOutdated = false;
  }
}
