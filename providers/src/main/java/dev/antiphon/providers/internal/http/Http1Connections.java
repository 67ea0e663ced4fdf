package dev.antiphon.providers.internal.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.http.HttpClient;
import java.net.http.HttpTimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLHandshakeException;

/// A client's HTTP/1.1 connections to one host. The JDK pools them, but does not say whether a
/// request got an old one, so this counts those that may be in its pool. Any thread may use it.
final class Http1Connections {
  final HttpClient client;

  private final AtomicInteger pooled = new AtomicInteger();

  Http1Connections(HttpClient client) {
    this.client = client;
  }

  Lease lease() {
    boolean reused = pooled.getAndUpdate(count -> Math.max(0, count - 1)) > 0;
    var ended = new AtomicBoolean();
    return new Lease() {
      @Override
      public HttpClient client() {
        return client;
      }

      @Override
      public void answered() {}

      @Override
      public void release(boolean complete) {
        if (!ended.getAndSet(true) && complete) {
          pooled.incrementAndGet();
        }
      }

      @Override
      public Loss fail(IOException failure) {
        release(false);
        return switch (failure) {
          case ConnectException _, SSLHandshakeException _ -> Loss.FAILED;
          case ProtocolException _, HttpTimeoutException _ -> Loss.FAILED;
          default -> reused ? Loss.STALE : Loss.FAILED;
        };
      }
    };
  }
}
