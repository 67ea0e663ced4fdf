package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Problem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/// A fake call that records what the dialect asks of it, and sends what a test tells it to.
final class RecordingCall implements Call {
  final List<Command> commands = new CopyOnWriteArrayList<>();
  final ByteArrayOutputStream heard = new ByteArrayOutputStream();
  final CountDownLatch closed = new CountDownLatch(1);
  final Map<String, String> metadata;
  volatile CallOptions options;
  volatile CallClient client;

  RecordingCall(Map<String, String> metadata) {
    this.metadata = metadata;
  }

  @Override
  public String id() {
    return "call_1";
  }

  @Override
  public Instant expiresAt() {
    return Instant.ofEpochSecond(2_000_000_000);
  }

  @Override
  public void addMetadata(Map<String, String> more) {}

  @Override
  public void start(CallOptions first, CallClient to) {
    options = first;
    client = to;
  }

  @Override
  public void hear(byte[] audio, int offset, int length) {
    heard.write(audio, offset, length);
  }

  @Override
  public void submit(Command command, String requestId) {
    if (command instanceof Command.Configure(CallOptions next)) {
      options = next;
    } else {
      commands.add(command);
    }
  }

  @Override
  public void end(CallClient.Ending why, Problem problem) {
    throw new UnsupportedOperationException();
  }

  @Override
  public synchronized void inOrder(Message message) {
    try {
      message.write();
      client.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void emit(CallEvent... events) {
    for (CallEvent event : events) {
      inOrder(() -> client.send(event));
    }
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
