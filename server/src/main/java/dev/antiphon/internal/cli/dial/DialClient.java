package dev.antiphon.internal.cli.dial;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.FramePool;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.ShortBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// One call, in real time. As from a microphone, a frame goes out every 20 ms: speech, or else
/// silence. One thread uses it, and each method returns early if the server ends the call.
public final class DialClient implements AutoCloseable {
  public static final Duration FRAME = Duration.ofMillis(20);

  private static final Duration BETWEEN_KEYS = Duration.ofMillis(200);

  /// The quiet after which an agent has finished, if it has answered and if it has not.
  private static final Duration AFTER_ANSWER = Duration.ofMillis(600);

  private static final Duration WITH_NO_ANSWER = Duration.ofSeconds(3);

  /// A telephone with no journal cannot tell whether the server is at work, so it waits longer.
  private static final int BLIND_FACTOR = 3;

  /// The journal does not show that an answer is not coming, so it is believed only for so long.
  private static final Duration JOURNAL_PATIENCE = Duration.ofSeconds(20);

  public enum JournalUse {
    NONE,
    IF_READABLE,
    REQUIRED
  }

  private final Conversation conversation;
  private final Duration stallTimeout;
  private final JournalUse journalUse;
  private final JournalReader journal;
  private final HttpClient http = Target.newClient();
  private final FramePool frames = new FramePool(2);
  private final ReplyPlayer player;
  private final Line line;
  private final short[] pcm = new short[OpusCodec.ENCODER_SAMPLES];
  private @Nullable JournalFeed feed;
  private boolean closed;

  /// The moment up to which the caller's audio has been sent.
  private long position;

  /// Connects, and writes what happens into `conversation`.
  ///
  /// @throws NoJournalException here or later, if the journal is required and cannot be read
  public DialClient(
      Target target, CallSetup setup, JournalUse journalUse, Conversation conversation)
      throws IOException, InterruptedException {
    this.conversation = conversation;
    this.journalUse = journalUse;
    stallTimeout = target.stallTimeout();
    CallSetup.Telephone telephone = setup.telephone();
    journal = new JournalReader(conversation, telephone != null);
    AudioFormat format = telephone == null ? RealtimeLine.FORMAT : TelephoneLine.FORMAT;
    player = new ReplyPlayer(AudioDecoder.open(format, SpeechClip.RATE, target.opus(), frames));
    try {
      feed = openJournal(target);
      if (telephone == null) {
        line = new RealtimeLine(http, target, setup, conversation, player, frames);
      } else {
        var webhooks = new TwilioWebhooks(http, target, telephone);
        if (feed != null) {
          feed.findByCallSid(webhooks.callSid);
        }
        line = new TelephoneLine(webhooks, target, setup.metadata(), conversation, player, frames);
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      release();
      throw e;
    }
    position = System.nanoTime();
    conversation.current().connected(position);
    conversation.news(position);
  }

  private @Nullable JournalFeed openJournal(Target target)
      throws IOException, InterruptedException {
    try {
      return journalUse == JournalUse.NONE
          ? null
          : new JournalFeed(http, target, conversation, journal::read);
    } catch (NoJournalException e) {
      doWithoutJournal(e);
      return null;
    }
  }

  private void doWithoutJournal(NoJournalException e) throws NoJournalException {
    feed = null;
    if (journalUse == JournalUse.REQUIRED) {
      throw e;
    }
  }

  /// What the caller does next is a new turn.
  public Turn beginTurn(boolean interrupts) {
    return conversation.begin(interrupts, position);
  }

  /// Plays the clip into the call.
  ///
  /// @param name stands for the clip in the conversation
  public void speak(String name, SpeechClip clip) throws IOException, InterruptedException {
    conversation.current().callerSaid(name, position + clip.speechEnd().toNanos());
    conversation.news(position + clip.length().toNanos());
    for (long at = 0; at < clip.samples() && !conversation.hasEnded(); at += pcm.length) {
      clip.copy(at, pcm);
      exchangeFrame();
    }
  }

  /// Plays the clip as one turn of a Realtime call, and listens to its one reply. The server would
  /// answer at each long pause in it, so then the reply is asked for after the last.
  public Turn ask(String name, SpeechClip clip) throws IOException, InterruptedException {
    var realtime = (RealtimeLine) line;
    Turn turn = beginTurn(false);
    realtime.setServerAnswers(!clip.mayBeSplit());
    long speechEnd = realtime.sentMillis() + clip.speechEnd().toMillis();
    speak(name, clip);
    do {
      listen();
      if ((clip.mayBeSplit() && realtime.hasHeardSilenceAfter(speechEnd)) || isAgentDone()) {
        realtime.askIfOwed();
      }
    } while (!isAgentDone());
    return turn;
  }

  /// Only on a Realtime call.
  public void type(String text) throws IOException, InterruptedException {
    conversation.current().callerSaid("(types) " + text, System.nanoTime());
    conversation.news(System.nanoTime());
    ((RealtimeLine) line).type(text, System.nanoTime());
  }

  /// Only on a telephone.
  public void press(String keys) throws IOException, InterruptedException {
    long last = position + BETWEEN_KEYS.toNanos() * (keys.length() - 1);
    conversation.current().callerSaid("(presses) " + keys, last);
    conversation.news(last);
    for (int i = 0; i < keys.length() && !conversation.hasEnded(); i++) {
      ((TelephoneLine) line).press(keys.charAt(i));
      pause(BETWEEN_KEYS);
    }
  }

  public void pause(Duration length) throws IOException, InterruptedException {
    for (long i = length.dividedBy(FRAME); i > 0 && !conversation.hasEnded(); i--) {
      listen();
    }
  }

  /// Is silent for one frame.
  ///
  /// @throws IOException if the call broke, or the server has stalled
  public void listen() throws IOException, InterruptedException {
    Arrays.fill(pcm, (short) 0);
    exchangeFrame();
    if (!conversation.hasEnded() && (line.isBusy() || isPlaying()) && isQuietFor(stallTimeout)) {
      throw new IOException("The server sent nothing for " + stallTimeout.toSeconds() + " s");
    }
  }

  private void exchangeFrame() throws IOException, InterruptedException {
    // A microphone has a frame only once its last sample has been spoken.
    position += FRAME.toNanos();
    for (ClientSocket.Arrival arrival;
        !conversation.hasEnded() && (arrival = line.socket().next(position)) != null; ) {
      line.receive(arrival);
    }
    if (conversation.hasEnded()) {
      return;
    }
    long now = System.nanoTime();
    line.send(pcm, now);
    try {
      if (feed != null) {
        feed.poll(now);
      }
    } catch (NoJournalException e) {
      doWithoutJournal(e);
    }
    if (isPlaying()) {
      journal.audioPlays();
    }
  }

  /// Whether the agent's voice is to be heard, or has only been paused.
  public boolean isPlaying() {
    return player.isPlaying(System.nanoTime());
  }

  /// Whether what the agent does next can be told apart from its answer to the current turn.
  public boolean isTurnReceived() {
    return isBlind() || conversation.current().isReceived();
  }

  private boolean isBlind() {
    return line instanceof TelephoneLine && feed == null;
  }

  /// Whether the agent has said all that it is going to, and waits for the caller.
  public boolean isAgentDone() {
    if (conversation.hasEnded()) {
      return true;
    }
    if (isPlaying() || line.isBusy()) {
      return false;
    }
    if (feed != null && journal.expectsMore()) {
      return isQuietFor(JOURNAL_PATIENCE);
    }
    Turn turn = conversation.current();
    boolean answered =
        turn.latency().isPresent()
            || (turn.interrupts() && turn.isIgnored())
            || (turn.isOpening() && line instanceof RealtimeLine); // Nobody greets it.
    Duration quiet = answered ? AFTER_ANSWER : WITH_NO_ANSWER;
    return isQuietFor(isBlind() ? quiet.multipliedBy(BLIND_FACTOR) : quiet);
  }

  /// By the audio that has been sent, so that a stall of this process is not taken for silence.
  private boolean isQuietFor(Duration time) {
    return quiet().compareTo(time) > 0;
  }

  /// The time since the caller or the server last did anything.
  public Duration quiet() {
    return Duration.ofNanos(conversation.quietNanos(position));
  }

  /// Hangs up, and reads the rest of the journal.
  public void hangUp() throws IOException, InterruptedException {
    closeLine();
    try {
      if (feed != null) {
        feed.finish();
      }
    } catch (NoJournalException e) {
      doWithoutJournal(e);
    }
  }

  /// Every reply, end to end, at [SpeechClip#RATE]. The call must be over.
  public ShortBuffer heard() throws IOException, InterruptedException {
    return player.heard();
  }

  private void closeLine() {
    if (!closed) {
      closed = true;
      line.close();
    }
  }

  @Override
  public void close() throws IOException {
    closeLine();
    release();
  }

  private void release() throws IOException {
    http.shutdownNow();
    player.close();
    frames.close();
  }
}
