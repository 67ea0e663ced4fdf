package dev.antiphon.providers.internal.http;

import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/// The JVM's default TLS, for a client that can be stopped from connecting again.
///
/// The JDK's client replaces a lost connection silently, with one handshake for each request that
/// comes meanwhile. It asks for an engine before it opens a socket, so once this gate is closed
/// such a request fails unsent, and can take a connection that is warm.
final class HandshakeGate extends SSLContextSpi {
  /// The cause of such a failure.
  static final class Closed extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Closed() {
      super("The connection has ended", null, false, false);
    }
  }

  private final SSLContext tls;
  private volatile @Nullable SSLEngine latest;
  private volatile boolean closed;

  HandshakeGate() {
    try {
      tls = SSLContext.getDefault();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  SSLContext context() {
    return new SSLContext(this, tls.getProvider(), tls.getProtocol()) {};
  }

  void close() {
    closed = true;
  }

  /// Whether the latest handshake got as far as choosing a protocol.
  boolean reachedServer() {
    SSLEngine engine = latest;
    return engine != null && engine.getApplicationProtocol() != null;
  }

  @Override
  protected SSLEngine engineCreateSSLEngine(@Nullable String host, int port) {
    if (closed) {
      throw new Closed();
    }
    SSLEngine engine = tls.createSSLEngine(host, port);
    latest = engine;
    return engine;
  }

  @Override
  protected SSLEngine engineCreateSSLEngine() {
    return engineCreateSSLEngine(null, -1);
  }

  @Override
  protected SSLParameters engineGetDefaultSSLParameters() {
    return tls.getDefaultSSLParameters();
  }

  @Override
  protected SSLParameters engineGetSupportedSSLParameters() {
    return tls.getSupportedSSLParameters();
  }

  @Override
  protected SSLSessionContext engineGetClientSessionContext() {
    return tls.getClientSessionContext();
  }

  @Override
  protected SSLSessionContext engineGetServerSessionContext() {
    throw new UnsupportedOperationException();
  }

  @Override
  protected SSLSocketFactory engineGetSocketFactory() {
    throw new UnsupportedOperationException();
  }

  @Override
  protected SSLServerSocketFactory engineGetServerSocketFactory() {
    throw new UnsupportedOperationException();
  }

  @Override
  protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
    throw new UnsupportedOperationException();
  }
}
