package dev.antiphon.internal.call;

import dev.antiphon.internal.limits.CallMemory;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The base of a call that adds something to another.
public abstract class ForwardingCall implements Call {
  private final Call inner;

  protected ForwardingCall(Call inner) {
    this.inner = inner;
  }

  @Override
  public String id() {
    return inner.id();
  }

  @Override
  public Instant expiresAt() {
    return inner.expiresAt();
  }

  @Override
  public void addMetadata(Map<String, String> more) {
    inner.addMetadata(more);
  }

  @Override
  public @Nullable CallSecret secret() {
    return inner.secret();
  }

  @Override
  public void resume(RestoredCall past, FactSink sink, Instant expiresAt) {
    inner.resume(past, sink, expiresAt);
  }

  @Override
  public void record(JournalRecord fact) {
    inner.record(fact);
  }

  @Override
  public void hangUp(EndReason why) {
    inner.hangUp(why);
  }

  @Override
  public EndReason parting() {
    return inner.parting();
  }

  @Override
  public CallMemory memory() {
    return inner.memory();
  }

  @Override
  public void threadDied(Thread thread, Throwable cause) {
    inner.threadDied(thread, cause);
  }

  @Override
  public void start(CallOptions options, CallClient client) {
    inner.start(options, client);
  }

  @Override
  public void hear(byte[] audio, int offset, int length) throws InterruptedException {
    inner.hear(audio, offset, length);
  }

  @Override
  public void submit(Command command, @Nullable String requestId) throws InterruptedException {
    inner.submit(command, requestId);
  }

  @Override
  public void inOrder(Message message) throws InterruptedException {
    inner.inOrder(message);
  }

  @Override
  public void end(CallClient.Ending why, @Nullable Problem problem) {
    inner.end(why, problem);
  }

  @Override
  public void close() {
    inner.close();
  }
}
