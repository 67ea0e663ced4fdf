package dev.antiphon.internal.transport;

import dev.antiphon.internal.limits.LimitExceeded;
import dev.antiphon.internal.limits.Rate;
import dev.antiphon.media.internal.ring.ScratchPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/// TLS above a [PlainTransport]. The first read makes the handshake.
///
/// **Threads.** The protocol makes the reader write at times, so writes take this object's lock.
///
/// **Buffers.** They are borrowed. Between reads a connection keeps only a record that is
/// incomplete.
final class TlsTransport implements Transport {
  private static final String HTTP = "http/1.1";

  /// The largest record that the JDK takes, and the rest of the read that completes it.
  private static final int BUFFER_BYTES = 33 * 1024 + PlainTransport.READ_BYTES;

  private static final ScratchPool<ByteBuffer> BUFFERS =
      new ScratchPool<>(() -> ByteBuffer.allocate(BUFFER_BYTES));
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final PlainTransport plain;
  private final SSLEngine engine;

  // Reader only.
  private final Rate.Allowance emptyRecords = Rate.EMPTY_TLS_RECORDS.allowance();
  private ByteBuffer incomplete = NOTHING;
  private @Nullable ByteBuffer lastRead;

  TlsTransport(PlainTransport plain, SSLContext context) {
    this.plain = plain;
    engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    engine.setHandshakeApplicationProtocolSelector(
        (_, offers) -> offers.contains(HTTP) ? HTTP : null);
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    if (lastRead != null) {
      BUFFERS.giveBack(lastRead);
      lastRead = null;
    }
    while (!engine.isInboundDone()) {
      ByteBuffer received = plain.read();
      if (received == null) {
        break;
      }
      ByteBuffer records = incomplete.hasRemaining() ? join(incomplete, received) : received;
      ByteBuffer decrypted = BUFFERS.take().clear();
      decrypt(records, decrypted);
      incomplete = records.hasRemaining() ? join(NOTHING, records) : NOTHING;
      if (decrypted.position() > 0) {
        lastRead = decrypted;
        return decrypted.flip();
      }
      BUFFERS.giveBack(decrypted);
    }
    return null;
  }

  private static ByteBuffer join(ByteBuffer first, ByteBuffer second) {
    return ByteBuffer.allocate(first.remaining() + second.remaining())
        .put(first.duplicate())
        .put(second)
        .flip();
  }

  /// Takes every whole record. There is always room for them.
  private void decrypt(ByteBuffer records, ByteBuffer decrypted) throws IOException {
    while (records.hasRemaining()) {
      SSLEngineResult result = engine.unwrap(records, decrypted);
      if (result.getStatus() == Status.BUFFER_OVERFLOW) {
        throw new SSLException("A record is too long");
      } else if (result.getStatus() != Status.OK) {
        return;
      }
      answer(result.getHandshakeStatus());
      if (result.bytesProduced() == 0) {
        limitHandshakes();
      }
    }
  }

  /// A record with no data costs work that no limit above this transport sees.
  private void limitHandshakes() throws SSLException {
    if (engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
      engine.setEnableSessionCreation(false); // Renegotiating would get round the throttle.
    }
    try {
      emptyRecords.spend(1);
    } catch (LimitExceeded e) {
      throw new SSLException(e);
    }
  }

  /// Does this side's part of a handshake or a key update.
  private void answer(HandshakeStatus first) throws IOException {
    for (HandshakeStatus status = first; ; status = engine.getHandshakeStatus()) {
      switch (status) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> write(ByteBuffer.allocate(0));
        default -> {
          return;
        }
      }
    }
  }

  @Override
  public boolean hasInput() {
    return plain.hasInput();
  }

  @Override
  public synchronized void write(ByteBuffer bytes) throws IOException {
    ByteBuffer record = BUFFERS.take();
    try {
      do {
        SSLEngineResult result = engine.wrap(bytes, record.clear());
        plain.write(record.flip());
        boolean unfinished =
            bytes.hasRemaining() || result.getHandshakeStatus() == HandshakeStatus.NEED_WRAP;
        if (result.getStatus() != Status.OK || (unfinished && result.bytesProduced() == 0)) {
          throw new SSLException("The session has ended");
        }
      } while (bytes.hasRemaining());
    } finally {
      BUFFERS.giveBack(record);
    }
  }

  /// Closing TLS would queue behind a stuck write, so this closes the channel beneath it.
  @Override
  public void abort() {
    plain.abort();
  }

  /// Tells the client that the session has ended, or why its handshake failed.
  @Override
  public void close() {
    try {
      engine.closeOutbound();
      write(ByteBuffer.allocate(0));
    } catch (IOException _) {
      // That was the last record, or the connection has gone.
    } finally {
      abort();
    }
  }
}
