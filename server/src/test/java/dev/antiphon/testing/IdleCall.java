package dev.antiphon.testing;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/// A call that says nothing.
public final class IdleCall implements WebSocket.Listener, AutoCloseable {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final CompletableFuture<Integer> closeCode = new CompletableFuture<>();
  private final WebSocket socket;

  public IdleCall(URI url) throws Exception {
    socket = HTTP.newWebSocketBuilder().buildAsync(url, this).get(1, TimeUnit.MINUTES);
  }

  public int awaitCloseCode() throws Exception {
    return closeCode.get(1, TimeUnit.MINUTES);
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
    closeCode.complete(code);
    return null;
  }

  @Override
  public void close() {
    socket.abort();
  }
}
