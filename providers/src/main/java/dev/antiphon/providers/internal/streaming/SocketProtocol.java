package dev.antiphon.providers.internal.streaming;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.session.Failure;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// How one vendor's socket is opened and closed, and how it reports an error. It is immutable.
public interface SocketProtocol {
  /// An error in the vendor's words.
  ///
  /// @param code may be empty
  /// @param kind null if the report does not say, which leaves it to the status that came with it
  record Report(String code, String text, Failure.@Nullable Kind kind) {}

  SocketEndpoint endpoint();

  URI uri();

  Map<String, String> headers();

  /// The message that ends a socket in good order, if there is one.
  @Nullable String farewell();

  boolean isError(JsonNode message);

  /// Reads an error message, or the body of a refused upgrade.
  Report report(JsonNode error);

  /// What a close frame's reason means, or null if its status must decide.
  Failure.@Nullable Kind kindOfClose(String reason);
}
