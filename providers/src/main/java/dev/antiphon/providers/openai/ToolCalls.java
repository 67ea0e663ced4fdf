package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/// Joins streamed fragments into tool calls, however a server numbers and names them.
final class ToolCalls {
  private static final int MAX_CALLS = 128;
  private static final int NO_INDEX = -1;

  private final ApiRequest request;
  private final List<Partial> calls = new ArrayList<>();

  private static final class Partial {
    final int index;
    final StringBuilder arguments = new StringBuilder();
    String id = "";
    String name = "";

    Partial(int index) {
      this.index = index;
    }
  }

  ToolCalls(ApiRequest request) {
    this.request = request;
  }

  /// Takes a delta's fragments, and says whether they added anything.
  boolean accept(JsonNode fragments) {
    boolean added = false;
    for (JsonNode fragment : fragments) {
      JsonNode function = fragment.path("function");
      String id = Json.text(fragment, "id");
      String name = Json.text(function, "name");
      String arguments =
          function.path("arguments").isObject()
              ? function.path("arguments").toString()
              : Json.text(function, "arguments");
      if (id.isEmpty() && name.isEmpty() && arguments.isEmpty()) {
        continue;
      }
      Partial call = find(fragment.path("index").asInt(NO_INDEX), id, name);
      added |= call.name.isEmpty() ? !name.isEmpty() : !arguments.isEmpty();
      call.id = call.id.isEmpty() ? id : call.id;
      call.name = call.name.isEmpty() ? name : call.name;
      call.arguments.append(arguments);
    }
    return added;
  }

  /// The finished calls, each with an id that the conversation has not used.
  List<Message.ToolCall> complete(Prompt prompt) {
    var usedIds = new HashSet<>(Set.of(""));
    for (Message message : prompt.messages()) {
      if (message instanceof Message.ToolCall earlier) {
        usedIds.add(earlier.id());
      }
    }
    var complete = new ArrayList<Message.ToolCall>();
    for (Partial call : calls) {
      String arguments = call.arguments.toString().isBlank() ? "{}" : call.arguments.toString();
      if (call.name.isEmpty() || !Json.parse(arguments).isObject()) {
        throw request.unexpected("a malformed tool call", call.name + " " + arguments);
      }
      String id =
          usedIds.add(call.id) ? call.id : "call_" + UUID.randomUUID().toString().substring(24);
      complete.add(new Message.ToolCall(id, call.name, arguments));
    }
    return complete;
  }

  private Partial find(int index, String id, String name) {
    boolean onlyNamed = index == NO_INDEX && id.isEmpty() && !name.isEmpty();
    for (Partial call : calls.reversed()) {
      boolean sameIndex = index == NO_INDEX || index == call.index;
      boolean sameId = id.isEmpty() || call.id.isEmpty() || id.equals(call.id);
      if (sameIndex && sameId && !onlyNamed) {
        return call;
      }
    }
    if (calls.size() == MAX_CALLS) {
      throw request.failure("sent more than " + MAX_CALLS + " tool calls", "too_large", false);
    }
    calls.add(new Partial(index));
    return calls.getLast();
  }
}
