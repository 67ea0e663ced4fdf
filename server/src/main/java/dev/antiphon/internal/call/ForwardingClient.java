package dev.antiphon.internal.call;

import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.time.Duration;

/// The base of a client that adds something to another.
public abstract class ForwardingClient implements CallClient {
  private final CallClient inner;

  protected ForwardingClient(CallClient inner) {
    this.inner = inner;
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
    inner.close(why);
  }
}
