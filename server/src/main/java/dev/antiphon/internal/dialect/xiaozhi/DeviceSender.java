package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Turns a call's events into a device's messages. Only the call's writer uses it, except where a
/// method says otherwise.
///
/// The device speaks from a reply's first text until it has played, tools included. Replies that
/// follow each other at once share one `tts start`.
final class DeviceSender implements CallClient {
  /// Four of the 40 packets that the device can hold. It cannot be told to drop them at a barge-in.
  private static final Duration LEAD = Duration.ofMillis(4L * DeviceWriter.PACKET_MILLIS);

  /// A close may silence the device, whose goodbye the network may have delayed.
  private static final Executor AFTER_GOODBYE =
      CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS);

  private final Socket socket;
  private final DeviceWriter out;
  private final SpeakingState speaking;
  private final SubtitleSplitter subtitles = new SubtitleSplitter();

  private final Duration idleLimit;

  private volatile boolean fullDuplex;

  private boolean responding;
  private boolean messageOpen;
  private boolean paused;
  private @Nullable Problem pendingAlert;

  DeviceSender(Socket socket, String callId, Framing framing, Duration idleLimit) {
    this.socket = socket;

    this.idleLimit = idleLimit;
    out = new DeviceWriter(socket, callId, framing);
    speaking = new SpeakingState(out);
  }

  /// Reader thread, before the call starts.
  void hello() throws IOException {
    out.hello();
    out.flush();
    stillActive();
  }

  /// Any thread.
  void listensWhileSpeaking(boolean listens) {
    fullDuplex = listens;
  }

  /// Any thread: restarts the idle limit. A device never hangs up by itself.
  void stillActive() {
    socket.closeAfter(idleLimit, "The call was idle");
  }

  @Override
  public Duration lead(Duration configured) {
    return LEAD;
  }

  @Override
  public int opusPacketMillis() {
    return DeviceWriter.PACKET_MILLIS;
  }

  @Override
  public void send(CallEvent event) throws IOException {
    stillActive();
    switch (event) {
      case CallEvent.Transcribed e -> out.transcript(e.text());
      case CallEvent.ResponseCreated _ -> responding = true;
      case CallEvent.MessageStarted _ -> {
        messageOpen = true;
        startIfDue();
      }
      case CallEvent.MessageDelta e -> show(subtitles.add(e.text()));
      case CallEvent.MessageDone _ -> {
        messageOpen = false;
        show(subtitles.rest());
      }
      case CallEvent.ResponseDone e -> {
        responding = false;
        pendingAlert = e.problem() == null ? pendingAlert : e.problem();
        speaking.playOut();
      }
      case CallEvent.PlaybackPaused e -> pause(e.paused());
      case CallEvent.PlaybackCleared _ -> {
        paused = false;
        stopIfSpeaking();
      }
      // A response that waits for this transcript fails too, and one alert is enough.
      case CallEvent.TranscriptionFailed e ->
          pendingAlert = responding ? pendingAlert : e.problem();
      case CallEvent.Failed e -> pendingAlert = e.problem();
      default -> {} // Includes refusals, which only mean nothing to cancel or commit.
    }
  }

  /// A pause is for listening. A half-duplex device must stop speaking to turn its microphone on.
  private void pause(boolean hold) throws IOException {
    paused = hold;
    if (hold && !fullDuplex) {
      speaking.playOut();
      stopIfSpeaking();
    }
    startIfDue();
  }

  private void startIfDue() throws IOException {
    if (messageOpen && !paused) {
      speaking.start();
    }
  }

  private void stopIfSpeaking() throws IOException {
    if (speaking.isSpeaking()) {
      speaking.stop();
    }
  }

  /// Answers an `abort`, after which the device waits for this whatever we take its state to be.
  void stopSpeaking() throws IOException {
    speaking.stop();
  }

  private void show(List<String> sentences) throws IOException {
    if (speaking.isSpeaking()) { // Otherwise the reply has been cut.
      for (String sentence : sentences) {
        out.subtitle(sentence);
      }
    }
  }

  @Override
  public void caption(CallEvent.Part part, String sentence) throws IOException {
    out.subtitle(sentence);
  }

  @Override
  public void audio(CallEvent.Part part, Frame frame) throws IOException {
    stillActive();
    speaking.play(frame);
    if (subtitles.isOverdue()) {
      show(subtitles.rest());
    }
  }

  @Override
  public boolean hasUnreadInput() {
    return socket.hasUnreadInput();
  }

  @Override
  public void flush() throws IOException {
    if (!responding) {
      stopIfSpeaking();
    }
    if (pendingAlert != null) {
      out.alert(pendingAlert.message());
      pendingAlert = null;
    }
    speaking.flush();
  }

  @Override
  public void close(Ending why) {
    switch (why) {
      case AGENT_HUNG_UP, CALLER_SILENT, TRANSFERRED ->
          AFTER_GOODBYE.execute(() -> socket.close(1000, "The agent hung up"));
      case TURNS_FAILED -> AFTER_GOODBYE.execute(() -> socket.close(1011, "The call failed"));
      case EXPIRED -> socket.close(1001, "The call reached its time limit");
      case OVERLOADED -> socket.close(1013, "The device or the server fell too far behind");
      case FAILED, TAKEN_OVER -> socket.close(1011, "The call failed");
    }
  }
}
