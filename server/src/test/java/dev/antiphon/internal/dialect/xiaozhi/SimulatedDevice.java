package dev.antiphon.internal.dialect.xiaozhi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.internal.dialect.xiaozhi.SimulatedFirmware.State;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.RawSocketClient;
import io.github.jaredmdobson.concentus.OpusApplication;
import io.github.jaredmdobson.concentus.OpusEncoder;
import io.github.jaredmdobson.concentus.OpusException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/// A strict xiaozhi device: [SimulatedFirmware] on a socket, with a button and a microphone. It
/// shares no framing with the server. Any wait, and closing, fails the test if audio was lost.
final class SimulatedDevice implements AutoCloseable {
  static final String ID = "02:00:00:ab:cd:ef";
  static final String CLIENT_ID = "6f1c1b0e-8d5a-4c57-9d55-0c2f3a4b5c6d";
  static final int RATE = 16_000;
  static final int PACKET_SAMPLES = 960;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final int version;
  private final WatchedSocket socket;
  private final RawSocketClient wire;
  private final SimulatedFirmware firmware;
  private final OpusEncoder encoder;
  private int logRead;

  /// Connects and exchanges hellos.
  SimulatedDevice(int port, int version, String token) throws IOException, OpusException {
    this.version = version;
    firmware = new SimulatedFirmware(version);
    encoder = new OpusEncoder(RATE, 1, OpusApplication.OPUS_APPLICATION_AUDIO);
    encoder.setComplexity(0);
    encoder.setUseDTX(true);
    socket = new WatchedSocket(port);
    wire = new RawSocketClient(socket);
    RawSocketClient.Answer answer =
        wire.upgrade(
            "/xiaozhi/v1/",
            "Authorization: Bearer " + token,
            "Protocol-Version: " + version,
            "Device-Id: " + ID,
            "Client-Id: " + CLIENT_ID);
    assertThat(answer.status()).as(answer.body()).isEqualTo(101);
    Thread.ofVirtual().name("simulated-device").start(this::read);
    sendText(
        """
        {"type":"hello","version":%d,"transport":"websocket","features":{"mcp":true},"audio_params":\
        {"format":"opus","sample_rate":16000,"channels":1,"frame_duration":60}}\
        """
            .formatted(version));
    await("the hello", () -> firmware.state != State.CONNECTING);
  }

  private void read() {
    try {
      boolean open = true;
      while (open) {
        open = take(wire.readFrame(), socket.emptyAt);
      }
    } catch (IOException | OpusException | RuntimeException | AssertionError e) {
      synchronized (this) {
        if (firmware.state != State.CLOSED) {
          firmware.faults.add(e.toString());
        }
        notifyAll();
      }
    }
  }

  private synchronized boolean take(RawSocketClient.Frame frame, long earliest)
      throws IOException, OpusException {
    if (firmware.state == State.CLOSED) {
      return false;
    }
    switch (frame.opcode()) {
      case RawSocketClient.TEXT -> {
        if (firmware.text(JSON.readTree(frame.payload()), earliest)) {
          listen("auto");
        }
      }
      case RawSocketClient.BINARY -> firmware.binary(frame.payload(), earliest);
      case RawSocketClient.PING ->
          wire.send(RawSocketClient.FIN | RawSocketClient.PONG, frame.payload());
      default -> {
        firmware.closed(frame.closeCode());
        wire.close();
      }
    }
    notifyAll();
    return firmware.state != State.CLOSED;
  }

  /// Starts to listen, as after a wake word or a press of the button.
  synchronized SimulatedDevice listen(String mode) {
    firmware.emptyQueue("listening", true);
    firmware.mode = mode;
    firmware.state = State.LISTENING;
    send("listen", ",\"state\":\"start\",\"mode\":\"" + mode + "\"");
    return this;
  }

  /// Holds the button down, which cuts off any reply.
  synchronized SimulatedDevice press() {
    if (firmware.state == State.SPEAKING) {
      abort();
    }
    return listen("manual");
  }

  synchronized void release() {
    firmware.state = State.IDLE;
    send("listen", ",\"state\":\"stop\"");
  }

  synchronized void abort() {
    firmware.aborted = true;
    send("abort", "");
  }

  /// Sends a wake word's audio in a burst, and then its name.
  synchronized SimulatedDevice wake(int tone) {
    packets(Tones.pcm(tone, RATE, 960)).forEach(this::sendBinary);
    packets(Tones.pcm(Tones.SILENCE, RATE, 960)).forEach(this::sendBinary);
    send("listen", ",\"state\":\"detect\",\"text\":\"Hi ESP\"");
    return this;
  }

  /// Sends a tone in a burst, as after a stall of the network.
  synchronized SimulatedDevice say(int tone, int millis) {
    assertThat(firmware.isMicrophoneOn()).as("the microphone in " + firmware.state).isTrue();
    hear(Tones.pcm(tone, RATE, millis));
    return this;
  }

  /// Speech, and the silence that ends it. Both are encoded first, since a gap could end the turn.
  synchronized void takeTurn(int tone) {
    assertThat(firmware.isMicrophoneOn()).as("the microphone in " + firmware.state).isTrue();
    List<byte[]> speech = packets(Tones.pcm(tone, RATE, 480));
    List<byte[]> silence = packets(Tones.pcm(Tones.SILENCE, RATE, 1_200));
    speech.forEach(this::sendBinary);
    silence.forEach(this::sendBinary);
  }

  /// Sound in the room, which goes up only while the microphone is on.
  synchronized void hear(byte[] pcm) {
    if (firmware.isMicrophoneOn()) {
      packets(pcm).forEach(this::sendBinary);
    }
  }

  /// Sends speech that was recorded just before the microphone went off, and was held up.
  synchronized void sayLate(int tone, int millis) {
    packets(Tones.pcm(tone, RATE, millis)).forEach(this::sendBinary);
  }

  private List<byte[]> packets(byte[] pcm) {
    short[] samples = Pcm.toSamples(pcm);
    var messages = new byte[Math.ceilDiv(samples.length, PACKET_SAMPLES)][];
    var packet = new byte[1_500];
    for (int i = 0; i < messages.length; i++) {
      short[] piece = Arrays.copyOfRange(samples, i * PACKET_SAMPLES, (i + 1) * PACKET_SAMPLES);
      try {
        messages[i] =
            framed(packet, encoder.encode(piece, 0, piece.length, packet, 0, packet.length));
      } catch (OpusException e) {
        throw new IllegalStateException(e);
      }
    }
    return List.of(messages);
  }

  private byte[] framed(byte[] packet, int size) {
    var message = ByteBuffer.allocate(16 + size);
    if (version == 2) {
      message.putShort((short) 2).putShort((short) 0).putInt(0).putInt(0).putInt(size);
    } else if (version == 3) {
      message.put((byte) 0).put((byte) 0).putShort((short) size);
    }
    return Arrays.copyOf(message.put(packet, 0, size).array(), message.position());
  }

  private void send(String type, String rest) {
    sendText(
        "{\"session_id\":\"" + firmware.sessionId + "\",\"type\":\"" + type + "\"" + rest + "}");
  }

  synchronized void sendText(String text) {
    try {
      wire.sendText(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void sendBinary(byte[] message) {
    try {
      wire.sendBinary(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// What was logged since the last call, through the next entry that starts like this.
  synchronized List<String> through(String last) {
    int from = logRead;
    do {
      await(last, () -> firmware.log.size() > logRead);
    } while (!firmware.log.get(logRead++).startsWith(last));
    return List.copyOf(firmware.log.subList(from, logRead));
  }

  synchronized void awaitPackets(int more) {
    int wanted = firmware.packets + more;
    await("audio", () -> firmware.packets >= wanted);
  }

  private synchronized void await(String what, BooleanSupplier done) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (firmware.faults.isEmpty() && !done.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      assertThat(left).as("waiting for %s after %s", what, firmware.log).isPositive();
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    assertThat(firmware.faults).as("after %s", firmware.log).isEmpty();
  }

  synchronized State state() {
    return firmware.state;
  }

  synchronized List<String> log() {
    return List.copyOf(firmware.log);
  }

  synchronized int packetCount() {
    return firmware.packets;
  }

  synchronized int deepestQueue() {
    return firmware.deepestQueue;
  }

  /// All that was played, at [SimulatedFirmware#RATE].
  synchronized byte[] played() {
    return firmware.played.toByteArray();
  }

  List<Integer> tones() {
    return Tones.in(played(), SimulatedFirmware.RATE);
  }

  /// Drops the connection with no close frame, as the firmware does.
  @Override
  public void close() {
    synchronized (this) {
      firmware.state = State.CLOSED;
    }
    try {
      wire.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    await("nothing", () -> true);
  }
}
