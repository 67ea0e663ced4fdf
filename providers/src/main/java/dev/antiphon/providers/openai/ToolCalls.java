package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.providers.openai.ToolCallOrigins.Origin;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// Joins streamed fragments into tool calls, however a server numbers and names them, and gathers
/// what must go back with them.
final class ToolCalls {
  private static final int MAX_CALLS = 128;
  private static final int NO_INDEX = -1;

  private final ApiRequest request;
  private final List<Partial> calls = new ArrayList<>();
  private final ObjectNode messageFields = Json.object();
  private final StringBuilder reasoning = new StringBuilder();

  private static final class Partial {
    final int index;
    final StringBuilder arguments = new StringBuilder();
    String id = "";
    String name = "";
    JsonNode extraContent = MissingNode.getInstance();

    Partial(int index) {
      this.index = index;
    }

    boolean isWhole() {
      String text = arguments.toString().stripTrailing();
      return text.endsWith("}") && Json.parse(text).isObject();
    }
  }

  ToolCalls(ApiRequest request) {
    this.request = request;
  }

  /// Takes a delta, and says whether it added to a call.
  boolean accept(JsonNode delta) {
    reasoning.append(Json.text(delta, "reasoning_content"));
    delta.path("reasoning_details").forEach(this::addDetail);
    if (delta.hasNonNull("extra_content")) {
      messageFields.set("extra_content", delta.get("extra_content"));
    }
    JsonNode fragments = delta.path("tool_calls");
    if (delta.hasNonNull("tool_calls") && !fragments.isArray()) {
      throw request.unexpected("a malformed tool call", fragments.toString());
    }
    boolean added = add(MissingNode.getInstance(), delta.path("function_call"));
    for (JsonNode fragment : fragments) {
      if (!fragment.isObject()) {
        throw request.unexpected("a malformed tool call", fragment.toString());
      }
      added |= add(fragment, fragment.path("function"));
    }
    return added;
  }

  /// The finished calls, each with an id that the prompt has not used.
  List<Message.ToolCall> complete(Prompt prompt, ToolCallOrigins origins) {
    var usedIds = new HashSet<>(Set.of(""));
    for (Message message : prompt.messages()) {
      if (message instanceof Message.ToolCall earlier) {
        usedIds.add(earlier.id());
      }
    }
    if (!calls.isEmpty() && !reasoning.isEmpty()) {
      messageFields.put("reasoning_content", reasoning.toString());
    }
    boolean goesBack =
        !messageFields.isEmpty() || calls.stream().anyMatch(c -> !c.extraContent.isMissingNode());
    String replyId = goesBack ? ToolCallOrigins.newId() : "";
    var complete = new ArrayList<Message.ToolCall>();
    for (Partial call : calls) {
      String arguments = call.arguments.toString().isBlank() ? "{}" : call.arguments.toString();
      if (call.name.isEmpty() || !Json.parse(arguments).isObject()) {
        throw request.unexpected("a malformed tool call", call.name + " " + arguments);
      }
      String id;
      if (goesBack) {
        ObjectNode fields = complete.isEmpty() ? messageFields : Json.object();
        id = origins.add(new Origin(call.id, replyId, complete.size(), fields, call.extraContent));
      } else {
        id = usedIds.add(call.id) ? call.id : ToolCallOrigins.newId();
      }
      complete.add(new Message.ToolCall(id, call.name, arguments));
    }
    return complete;
  }

  private boolean add(JsonNode fragment, JsonNode function) {
    String id = Json.text(fragment, "id");
    String name = Json.text(function, "name");
    String arguments =
        function.path("arguments").isTextual() || !function.hasNonNull("arguments")
            ? Json.text(function, "arguments")
            : function.path("arguments").toString();
    boolean signed = fragment.hasNonNull("extra_content");
    if (id.isEmpty() && name.isEmpty() && arguments.isEmpty() && !signed) {
      return false;
    }
    Partial call = find(fragment.path("index").asInt(NO_INDEX), id, name, arguments);
    boolean added = call.name.isEmpty() ? !name.isEmpty() : !arguments.isEmpty();
    call.id = call.id.isEmpty() ? id : call.id;
    if (!name.equals(call.name)) { // Some servers repeat the name, and some send it in pieces.
      call.name += name;
    }
    call.arguments.append(arguments);
    if (signed) {
      call.extraContent = fragment.get("extra_content");
    }
    return added;
  }

  private Partial find(int index, String id, String name, String arguments) {
    boolean onlyNamed = index == NO_INDEX && id.isEmpty() && !name.isEmpty();
    for (Partial call : calls.reversed()) {
      boolean sameIndex = index == NO_INDEX || index == call.index;
      boolean sameId = id.isEmpty() || call.id.isEmpty() || id.equals(call.id);
      if (sameIndex && sameId && !onlyNamed) {
        if (beginsAnother(call, name, arguments)) {
          break;
        }
        return call;
      }
    }
    if (calls.size() == MAX_CALLS) {
      throw request.tooLarge("more than " + MAX_CALLS + " tool calls");
    }
    calls.add(new Partial(index));
    return calls.getLast();
  }

  /// Some servers give every call the same index and id. An exact repeat is no new call, since a
  /// tool must not run twice for one request.
  private static boolean beginsAnother(Partial call, String name, String arguments) {
    boolean differs =
        !name.equals(call.name)
            || !(arguments.isBlank() || arguments.contentEquals(call.arguments));
    return !name.isEmpty() && !call.name.isEmpty() && differs && call.isWhole();
  }

  /// OpenRouter streams each block of reasoning in pieces, and wants it back whole.
  private void addDetail(JsonNode piece) {
    ArrayNode details = messageFields.withArrayProperty("reasoning_details");
    if (details.path(details.size() - 1) instanceof ObjectNode last
        && Json.text(piece, "type").equals("reasoning.text")
        && last.path("type").equals(piece.path("type"))
        && last.path("index").equals(piece.path("index"))) {
      String text = Json.text(last, "text") + Json.text(piece, "text");
      last.setAll((ObjectNode) piece);
      last.put("text", text);
    } else {
      details.add(piece);
    }
  }
}
