package dev.antiphon.internal.metrics;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// Remembers why the server ended a call.
final class WatchedClient implements CallClient {
  private final CallClient inner;
  private volatile @Nullable Ending ending;

  WatchedClient(CallClient inner) {
    this.inner = inner;
  }

  @Nullable Ending ending() {
    return ending;
  }

  @Override
  public boolean pausesAtOnce() {
    return inner.pausesAtOnce();
  }

  @Override
  public Duration lead(Duration configured) {
    return inner.lead(configured);
  }

  @Override
  public int opusPacketMillis() {
    return inner.opusPacketMillis();
  }

  @Override
  public void send(CallEvent event) throws IOException {
    inner.send(event);
  }

  @Override
  public void caption(CallEvent.Part part, String sentence) throws IOException {
    inner.caption(part, sentence);
  }

  @Override
  public void audio(CallEvent.Part part, Frame frame) throws IOException {
    inner.audio(part, frame);
  }

  @Override
  public void flush() throws IOException {
    inner.flush();
  }

  @Override
  public void close(Ending why) {
    if (ending == null) {
      ending = why;
    }
    inner.close(why);
  }
}
