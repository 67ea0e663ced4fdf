package dev.antiphon.providers.internal.doubao.duplex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.agent.Tool;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.RealtimeConfig;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;

/// How a Duplex transform runs.
///
/// @param stall how long a response may make no progress before it is ended
public record DuplexConfig(
    DoubaoAccount account, RealtimeConfig options, List<Tool> tools, Duration stall) {

  /// @throws IllegalArgumentException if two tools share a name, or a schema is no JSON object
  public DuplexConfig {
    tools = List.copyOf(tools);
    var names = new HashSet<String>();
    for (Tool tool : tools) {
      String name = tool.spec().name();
      if (!names.add(name)) {
        throw new IllegalArgumentException("Two tools are named " + name);
      }
      if (!DoubaoJson.parse(tool.spec().parameters()).isObject()) {
        throw new IllegalArgumentException("The parameters of " + name + " are no JSON object");
      }
    }
  }

  JsonNode sessionCreate(String dialogId) {
    ObjectNode event = DoubaoJson.object().put("type", "session.create");
    ObjectNode session = event.putObject("session").put("model", options.model());
    if (!dialogId.isEmpty()) {
      session.put("id", dialogId);
    }
    if (!options.instructions().isEmpty()) {
      session.put("instructions", options.instructions());
    }
    ObjectNode audio = session.putObject("audio");
    audio.putObject("input").putObject("format").put("type", "speech_opus").put("rate", 16_000);
    audio
        .putObject("output")
        .put("voice", options.voice())
        .put("speed", options.speechRate())
        .putObject("format")
        .put("type", options.outputName())
        .put("rate", RealtimeConfig.RATE);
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
          .set("parameters", DoubaoJson.parse(tool.spec().parameters()));
    }
    return event;
  }
}
