package dev.antiphon.providers.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/// What a chat script of the [OpenAiSimulator] writes to.
public final class ChatStream {
  private static final AtomicInteger CALL_IDS = new AtomicInteger();

  private final OpenAiSimulator.Request request;
  private final RawResponse out;
  private final OpenAiVendor vendor;
  private String finishReason = "stop";
  private int pieces;
  private int calls;

  ChatStream(OpenAiSimulator.Request request, RawResponse out, OpenAiVendor vendor) {
    this.request = request;
    this.out = out;
    this.vendor = vendor;
  }

  /// Sends each piece as one delta.
  public ChatStream say(String... texts) throws IOException {
    for (String text : texts) {
      ObjectNode delta = object().put("content", text);
      if (vendor == OpenAiVendor.MISTRAL && pieces % 2 == 1) {
        delta.putArray("content").addObject().put("type", "text").put("text", text);
      }
      send(delta, null);
      pieces++;
    }
    return this;
  }

  /// Sends a tool call in three fragments.
  public ChatStream callTool(String name, String arguments) throws IOException {
    int half = arguments.length() / 2;
    String id = vendor.callId(CALL_IDS.incrementAndGet());
    ObjectNode first = object().put("id", id);
    if (calls == 0 && vendor == OpenAiVendor.GEMINI) {
      first
          .withObject("/extra_content/google")
          .put("thought_signature", OpenAiVendor.signatureOf(id));
    } else if (calls == 0 && vendor == OpenAiVendor.DEEPSEEK) {
      for (String word : OpenAiVendor.reasoningBefore(id).split("(?= )", -1)) {
        send(object().put("reasoning_content", word), null);
      }
    }
    first.put("type", "function").putObject("function").put("name", name).put("arguments", "");
    sendFragment(first);
    for (String part : List.of(arguments.substring(0, half), arguments.substring(half))) {
      ObjectNode fragment = object();
      fragment.putObject("function").put("arguments", part);
      sendFragment(fragment);
    }
    calls++;
    return finishWith(vendor == OpenAiVendor.GEMINI ? "stop" : "tool_calls");
  }

  /// Sets the `finish_reason` that is sent when the script returns.
  public ChatStream finishWith(String reason) {
    finishReason = reason;
    return this;
  }

  /// Sends only keep-alives, and returns when the client has dropped the connection.
  public void stall() throws IOException, InterruptedException {
    begin();
    out.repeatUntilDropped(": keep-alive\n\n");
  }

  /// The usage counts a token for each message and for each piece said.
  void end() throws IOException {
    send(object(), finishReason);
    if (request.body().at("/stream_options/include_usage").asBoolean()) {
      ObjectNode chunk = object();
      chunk.putArray("choices");
      chunk
          .putObject("usage")
          .put("prompt_tokens", request.body().path("messages").size())
          .put("completion_tokens", pieces);
      out.write("data: " + chunk + "\n\n");
    }
    out.write("data: [DONE]\n\n");
  }

  private void sendFragment(ObjectNode fragment) throws IOException {
    ObjectNode delta = object();
    delta.putArray("tool_calls").add(fragment.put("index", calls));
    send(delta, null);
  }

  private void begin() throws IOException {
    if (!out.hasBegun()) {
      out.begin(200, "text/event-stream; charset=utf-8");
      send(object().put("role", "assistant").put("content", ""), null);
    }
  }

  private void send(ObjectNode delta, String finish) throws IOException {
    begin();
    ObjectNode chunk = object().put("object", "chat.completion.chunk").putNull("usage");
    chunk
        .putArray("choices")
        .addObject()
        .put("index", 0)
        .put("finish_reason", finish)
        .set("delta", delta);
    out.write("data: " + chunk + "\n\n");
  }

  private static ObjectNode object() {
    return OpenAiSimulator.JSON.createObjectNode();
  }
}
