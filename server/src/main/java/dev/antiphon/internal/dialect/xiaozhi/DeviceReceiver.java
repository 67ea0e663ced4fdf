package dev.antiphon.internal.dialect.xiaozhi;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.dialect.CallListener;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.StreamException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/// Turns a device's messages into audio and commands for its call. It runs on the socket's reader.
///
/// The protocol has no error message, so what cannot be used is skipped and the first such fault is
/// logged.
final class DeviceReceiver extends CallListener {
  private static final System.Logger LOG = System.getLogger(DeviceReceiver.class.getName());
  private static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);
  private static final int PROTOCOL_ERROR = 1002;

  private final CallDefaults defaults;
  private final XiaozhiEndpoint.Timeouts timeouts;

  private @Nullable Socket socket;

  private @Nullable DeviceSender sender;
  private Framing framing;
  private boolean manual;
  private boolean listening;
  private boolean begun;
  private boolean faultLogged;

  DeviceReceiver(
      Call call,
      Framing framing,
      CallDefaults defaults,
      XiaozhiEndpoint.Timeouts timeouts,
      Runnable releaseQuota) {
    super(call, releaseQuota);
    this.framing = framing;
    this.defaults = defaults;
    this.timeouts = timeouts;
  }

  @Override
  public void opened(Socket opened) {
    socket = opened;
    opened.closeAfter(timeouts.hello(), "No hello came");
  }

  @Override
  public void text(byte[] utf8, int offset, int length) throws InterruptedException {
    JsonNode message;
    try {
      message = WireJson.parse(utf8, offset, length);
    } catch (StreamConstraintsException _) {
      skip(WireJson.TOO_COMPLEX);
      return;
    } catch (IOException _) {
      skip("A text message is not JSON");
      return;
    }
    String type = message.path("type").asText();
    if (sender == null) {
      if (type.equals("hello")) {
        hello(message);
      }
    } else if (type.equals("listen")) {
      listen(message, sender);
    } else if (type.equals("abort")) {
      call.submit(new Command.StopReply(), null);
      call.inOrder(sender::stopSpeaking);
    }
  }

  private void hello(JsonNode hello) {
    Framing stated = hello.has("version") ? Framing.of(hello.path("version").asText()) : framing;
    if (stated == null) {
      refuse("The hello's version must be 1, 2 or 3");
    } else if (!hello.at("/audio_params/format").asText("opus").equals("opus")) {
      refuse("The hello's audio format must be opus");
    } else {
      framing = stated;
      if (hello.at("/features/aec").asBoolean()) {
        warn("the device asks the server to cancel its echo, which this server does not do");
      }
      start(requireNonNull(socket));
    }
  }

  private void start(Socket to) {
    var first = new DeviceSender(to, call.id(), framing, timeouts.idle());
    try {
      first.hello(); // Before the writer exists, so that nothing can come ahead of it.
    } catch (IOException _) {
      to.abort();
      return;
    }
    sender = first;
    call.start(options(), first);
  }

  private CallOptions options() {
    return defaults.options(OPUS, OPUS, manual ? null : CallDefaults.TURNS);
  }

  private void listen(JsonNode message, DeviceSender device) throws InterruptedException {
    switch (message.path("state").asText()) {
      case "start" -> startListening(message.path("mode").asText(), device);
      case "stop" -> {
        if (listening) {
          listening = false;
          call.submit(new Command.EndTurn(), null);
        }
      }
      // What came just before is the wake word, which is no turn.
      case "detect" -> call.submit(new Command.ClearInput(), null);
      default -> {}
    }
  }

  /// In `auto` this also follows each `tts stop`, and may arrive after the next reply has begun.
  private void startListening(String mode, DeviceSender device) throws InterruptedException {
    device.listensWhileSpeaking(mode.equals("realtime"));
    boolean pressed = mode.equals("manual");
    if (pressed != manual) {
      manual = pressed;
      call.submit(new Command.Configure(options()), null);
    }
    if (pressed) {
      call.submit(new Command.ClearInput(), null);
      call.submit(new Command.StopReply(), null);
    } else if (!begun) { // A greeting would cut off someone who holds the button.
      call.submit(defaults.greet(), null);
    }
    begun = true;
    listening = true;
  }

  /// Audio before `listen start` is the wake word's.
  @Override
  public void binary(byte[] bytes, int offset, int length) throws InterruptedException {
    if (!listening) {
      return;
    }
    try {
      int size = framing.packetLength(bytes, offset, length);
      if (size > 0) {
        call.hear(bytes, offset + framing.headerBytes, size);
      }
      if (manual) {
        requireNonNull(sender).stillActive();
      }
    } catch (StreamException e) {
      skip(e.failure().message());
    }
  }

  @Override
  public void oversized(long limitBytes) {
    skip("A message is over " + limitBytes + " bytes");
  }

  private void skip(String why) {
    if (!faultLogged) {
      faultLogged = true;
      warn("skipping a device's message, and any like it: " + why);
    }
  }

  private void refuse(String why) {
    warn("closing a device's call: " + why);
    requireNonNull(socket).close(PROTOCOL_ERROR, why);
  }

  private void warn(String message) {
    LOG.log(System.Logger.Level.WARNING, call.id() + ": " + message);
  }
}
