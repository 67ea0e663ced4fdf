package dev.antiphon.providers.internal.doubao.duplex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.agent.Tool;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.RealtimeConfig;
import dev.antiphon.providers.internal.http.Json;
import java.util.HashSet;
import java.util.List;

/// How a Duplex transform runs.
public final class DuplexConfig extends RealtimeConfig<DuplexConfig> {
  public List<Tool> tools = List.of();

  public DuplexConfig(DoubaoAccount account) {
    super(account, "1.2.6.1");
  }

  /// A copy of the list.
  ///
  /// @throws IllegalArgumentException if two tools share a name, or a schema is no JSON object
  public static List<Tool> checked(List<Tool> tools) {
    var names = new HashSet<String>();
    for (Tool tool : tools) {
      String name = tool.spec().name();
      if (!names.add(name)) {
        throw new IllegalArgumentException("Two tools are named " + name);
      }
      if (!Json.parse(tool.spec().parameters()).isObject()) {
        throw new IllegalArgumentException("The parameters of " + name + " are no JSON object");
      }
    }
    return List.copyOf(tools);
  }

  JsonNode sessionCreate(String dialogId) {
    ObjectNode event = Json.object().put("type", "session.create");
    ObjectNode session = event.putObject("session").put("model", model);
    if (!dialogId.isEmpty()) {
      session.put("id", dialogId);
    }
    if (!instructions.isEmpty()) {
      session.put("instructions", instructions);
    }
    ObjectNode audio = session.putObject("audio");
    audio.putObject("input").putObject("format").put("type", "speech_opus").put("rate", 16_000);
    audio
        .putObject("output")
        .put("voice", voice)
        .put("speed", speechRate)
        .putObject("format")
        .put("type", outputName())
        .put("rate", RATE);
    ObjectNode extension = event.putObject("extension");
    extension.putObject("asr").putObject("extra");
    extension.putObject("tts").putObject("extra");
    for (Tool tool : tools) {
      session
          .withArrayProperty("tools")
          .addObject()
          .put("type", "function")
          .put("name", tool.spec().name())
          .put("description", tool.spec().description())
          .set("parameters", Json.parse(tool.spec().parameters()));
    }
    return event;
  }
}
