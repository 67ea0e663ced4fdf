package dev.antiphon.providers.internal.http;

import java.io.IOException;
import java.net.http.HttpClient;

/// One request's place on a connection. Any thread may end it, and only the first end counts.
interface Lease {
  /// What a failure says about a request that has had no answer.
  enum Loss {
    /// The server never took it, so it can always be sent again.
    UNSENT,
    /// Its connection may have died before it was sent.
    STALE,
    /// The server failed it.
    FAILED
  }

  /// The client to send the request with.
  HttpClient client();

  /// The response's head has come.
  void answered();

  /// Ends the lease, with a response that is complete or a request that is cancelled.
  void release(boolean complete);

  /// Ends the lease, with the client's failure.
  Loss fail(IOException failure);
}
