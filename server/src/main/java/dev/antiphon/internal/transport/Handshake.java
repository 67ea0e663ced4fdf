package dev.antiphon.internal.transport;

import io.helidon.http.Header;
import io.helidon.http.Headers;
import io.helidon.http.HttpPrologue;
import io.helidon.webserver.http.ServerRequest;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// The head of a client's request, usually an upgrade. It is not a record, so that `toString` shows
/// no key.
public final class Handshake {
  private final String path;
  private final Map<String, String> query;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public Handshake(String path, Map<String, String> query, Map<String, String> headers) {
    this.path = path;
    this.query = Map.copyOf(query);
    this.headers.putAll(headers);
  }

  public static Handshake of(ServerRequest request) {
    return of(request.prologue(), request.headers());
  }

  static Handshake of(HttpPrologue prologue, Headers headers) {
    var query = new HashMap<String, String>();
    for (String name : prologue.query().names()) {
      query.put(name, prologue.query().all(name).stream().findFirst().orElse(""));
    }
    var joined = new HashMap<String, String>();
    for (Header header : headers) {
      joined.put(header.name(), String.join(", ", header.allValues()));
    }
    return new Handshake(prologue.uriPath().path(), query, joined);
  }

  /// The same request, with this header if it has none of the name.
  public Handshake withDefault(String name, String value) {
    var copy = new Handshake(path, query, headers);
    copy.headers.putIfAbsent(name, value);
    return copy;
  }

  public String path() {
    return path;
  }

  /// Decoded parameters; of a repeated one, the first.
  public Map<String, String> query() {
    return query;
  }

  /// The name's case does not matter. A repeated header's values are joined by commas.
  public @Nullable String header(String name) {
    return headers.get(name);
  }

  public Set<String> headerNames() {
    return Collections.unmodifiableSet(headers.keySet());
  }

  /// What the client offers, in its order.
  public List<String> subprotocols() {
    return Arrays.stream(headers.getOrDefault("Sec-WebSocket-Protocol", "").split(","))
        .map(String::strip)
        .filter(offer -> !offer.isEmpty())
        .toList();
  }
}
