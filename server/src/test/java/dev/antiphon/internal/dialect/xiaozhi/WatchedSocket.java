package dev.antiphon.internal.dialect.xiaozhi;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;

/// A loopback socket that knows how early what was read can have come, however late it was read.
final class WatchedSocket extends Socket {
  private static final int LOOK_MILLIS = 10;

  /// When there was last nothing to read.
  volatile long emptyAt = System.nanoTime();

  WatchedSocket(int port) throws IOException {
    super(InetAddress.getLoopbackAddress(), port);
  }

  @Override
  public InputStream getInputStream() throws IOException {
    int looks = getSoTimeout() / LOOK_MILLIS;
    setSoTimeout(LOOK_MILLIS);
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        for (int look = 0; look < looks; look++) {
          long before = System.nanoTime();
          try {
            return in.read(bytes, offset, length);
          } catch (SocketTimeoutException _) {
            emptyAt = before;
          }
        }
        throw new SocketTimeoutException("The server has gone silent");
      }
    };
  }
}
