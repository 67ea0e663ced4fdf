package dev.antiphon.media.internal.codec;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Gives each stream of a container format a fresh parser, and keeps a failed one from going on.
final class ContainerDecoder implements AudioDecoder {

  /// The parser of one stream, from its first byte to its last.
  interface Parser extends AutoCloseable {
    void push(byte[] bytes, int offset, int length, PcmSink out) throws InterruptedException;

    /// Emits the tail, then throws if the stream should not have ended here.
    void end(PcmSink out) throws InterruptedException;

    @Override
    default void close() {}
  }

  private final Supplier<Parser> parsers;
  private @Nullable Parser parser;
  private @Nullable BadAudioException failure;

  ContainerDecoder(Supplier<Parser> parsers) {
    this.parsers = parsers;
  }

  @Override
  public void decode(byte[] bytes, int offset, int length, PcmSink out)
      throws InterruptedException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (failure != null) {
      throw failure;
    }
    if (length == 0) {
      return;
    }
    if (parser == null) {
      parser = parsers.get();
    }
    try {
      parser.push(bytes, offset, length, out);
    } catch (BadAudioException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public void finish(PcmSink out) throws InterruptedException {
    try {
      if (parser != null && failure == null) {
        parser.end(out);
      }
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    if (parser != null) {
      parser.close();
    }
    parser = null;
    failure = null;
  }
}
