package dev.antiphon.providers.internal.openai;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/// The chunks of a streamed completion. An error in the stream is thrown, however it is framed.
public final class ChatEvents {
  private final ApiRequest request;
  private final LineReader lines;
  private boolean done;

  public ChatEvents(ApiRequest request) {
    this.request = request;
    this.lines = new LineReader(request);
  }

  /// The next chunk, or null at the end.
  public @Nullable JsonNode next() throws InterruptedException {
    boolean isError = false;
    for (String line; (line = lines.next()) != null; ) {
      if (line.startsWith("\uFEFF")) { // An event stream may begin with a byte order mark.
        line = line.substring(1);
      }
      int colon = line.startsWith("{") ? -1 : line.indexOf(':');
      String field = colon >= 0 ? line.substring(0, colon) : line.startsWith("{") ? "data" : "";
      String value = line.substring(colon + 1).strip();
      if (field.equals("error") || (isError && field.equals("data"))) {
        throw request.refusal(value);
      } else if (field.equals("event")) {
        isError = value.equals("error");
      } else if (field.equals("data") && !value.isEmpty()) {
        done = value.equals("[DONE]");
        return done ? null : request.checked(value);
      }
    }
    return null;
  }

  /// Whether the stream has ended with `[DONE]`.
  public boolean isDone() {
    return done;
  }
}
