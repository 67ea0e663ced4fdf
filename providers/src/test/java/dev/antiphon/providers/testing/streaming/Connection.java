package dev.antiphon.providers.testing.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.testing.doubao.Peer;
import dev.antiphon.providers.testing.doubao.Request;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/// A simulator's end of one socket. Any thread may use it.
public final class Connection {
  final Peer peer;
  private final Request request;
  private final URI uri;
  private volatile boolean open = true;

  Connection(Peer peer, Request request) {
    this.peer = peer;
    this.request = request;
    uri = URI.create(request.path());
  }

  /// As it was sent.
  public String path() {
    return uri.getRawPath();
  }

  public String header(String name) {
    return request.header(name);
  }

  /// The decoded values of one parameter of the query.
  public List<String> query(String name) {
    return parameters()
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .toList();
  }

  String query(String name, String byDefault) {
    return query(name).isEmpty() ? byDefault : String.join(",", query(name));
  }

  public List<String> queryNames() {
    return parameters().map(pair -> pair.split("=", -1)[0]).distinct().toList();
  }

  private Stream<String> parameters() {
    return Stream.of(Objects.toString(uri.getRawQuery(), "").split("&", -1))
        .filter(pair -> !pair.isEmpty());
  }

  /// Whether neither side has begun to close.
  public boolean isOpen() {
    return open;
  }

  public void send(String text) {
    peer.send(Peer.TEXT, text.getBytes(UTF_8));
  }

  void send(JsonNode message) {
    send(message.toString());
  }

  public void close(int status, String reason) {
    open = false;
    // A close frame has room for 123 bytes.
    peer.sendClose(status, reason.substring(0, Math.min(reason.length(), 120)));
  }

  /// Drops the socket without a word.
  public void kill() {
    open = false;
    peer.close();
  }
}
