package dev.antiphon.internal.dialect.twilio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Destination;
import dev.antiphon.internal.dialect.wire.BlockBase64;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Sends a call's audio to Twilio: each burst as one `media` message, with a mark behind it. Only
/// the call's writer uses it, except for [#close].
final class StreamSender implements CallClient {
  private static final int BYTES_PER_MILLI = 8;
  private static final int MAX_BURST_BYTES = 200 * BYTES_PER_MILLI;
  private static final byte[] TAIL = "\"}}".getBytes(US_ASCII);

  private final Socket socket;
  private final MarkTracker marks;
  private final Runnable hangUp;
  private final Consumer<Destination> transfer;
  private final BlockBase64 base64 = new BlockBase64();
  private final byte[] burst = new byte[MAX_BURST_BYTES];
  private final byte[] media;
  private final int payloadOffset;
  private final String markHead;
  private final String clear;
  private int burstLength;
  private String itemId = "";
  private long itemBytes;
  private volatile @Nullable Destination destination;

  /// @param streamSid needs no escaping
  /// @param hangUp closes the socket once the goodbye has been played, and does not block
  /// @param transfer likewise, once the destination has been stored
  StreamSender(
      Socket socket,
      String streamSid,
      MarkTracker marks,
      Runnable hangUp,
      Consumer<Destination> transfer) {
    this.socket = socket;
    this.marks = marks;
    this.hangUp = hangUp;
    this.transfer = transfer;
    byte[] head = (open("media", streamSid) + ",\"media\":{\"payload\":\"").getBytes(US_ASCII);
    payloadOffset = head.length;
    media =
        Arrays.copyOf(head, head.length + BlockBase64.encodedLength(MAX_BURST_BYTES) + TAIL.length);
    markHead = open("mark", streamSid) + ",\"mark\":{\"name\":\"";
    clear = open("clear", streamSid) + "}";
  }

  private static String open(String event, String streamSid) {
    return "{\"event\":\"" + event + "\",\"streamSid\":\"" + streamSid + "\"";
  }

  @Override
  public void send(CallEvent event) throws IOException {
    switch (event) {
      case CallEvent.MessageDelta _, CallEvent.MessageDone _ -> endSentence();
      case CallEvent.PlaybackCleared _ -> {
        burstLength = 0;
        marks.forget();
        sendText(clear);
      }
      case CallEvent.Transferring(Destination to) -> destination = to;
      default -> {} // A telephone shows nothing, and failures are in the log.
    }
  }

  @Override
  public void audio(CallEvent.Part part, Frame frame) throws IOException {
    if (!part.itemId().equals(itemId)) {
      endSentence();
      itemId = part.itemId();
      itemBytes = 0;
      // From this mark's echo on, the call counts only what Twilio says it has played.
      sendMark();
      marks.reportLast();
    } else if (burstLength + frame.length() > burst.length) {
      sendBurst();
    }
    frame.copyTo(burst, burstLength);
    burstLength += frame.length();
  }

  @Override
  public boolean hasUnreadInput() {
    return socket.hasUnreadInput();
  }

  @Override
  public void flush() throws IOException {
    sendBurst();
    socket.flush();
  }

  @Override
  public void close(Ending why) {
    switch (why) {
      case AGENT_HUNG_UP, TURNS_FAILED, CALLER_SILENT -> hangUp.run();
      case TRANSFERRED -> transfer.accept(requireNonNull(destination));
      case EXPIRED -> socket.close(1001, "The call reached its time limit");
      case OVERLOADED -> socket.close(1013, "The stream or the server fell too far behind");
      case FAILED, TAKEN_OVER -> socket.close(1011, "The call failed");
    }
  }

  private void endSentence() throws IOException {
    sendBurst();
    marks.reportLast();
  }

  private void sendBurst() throws IOException {
    if (burstLength > 0) {
      int end = base64.encode(burst, burstLength, media, payloadOffset);
      System.arraycopy(TAIL, 0, media, end, TAIL.length);
      itemBytes += burstLength;
      burstLength = 0;
      socket.sendText(media, 0, end + TAIL.length);
      sendMark();
    }
  }

  private void sendMark() throws IOException {
    sendText(markHead + marks.add(itemId, itemBytes / BYTES_PER_MILLI) + "\"}}");
  }

  private void sendText(String json) throws IOException {
    socket.sendText(json.getBytes(US_ASCII), 0, json.length());
  }
}
