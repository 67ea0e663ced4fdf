package dev.antiphon.internal.cli.score;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot.Floor;
import dev.antiphon.turn.TurnSnapshot.State;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/// Reads cases from a file with one JSON object a line.
final class CaseFile {
  static final int MAX_BYTES = 16 << 20;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private CaseFile() {}

  /// Reads every case.
  ///
  /// @throws IOException with a message for the user, if the file or any line is unusable
  static List<Case> read(Path file) throws IOException {
    var cases = new ArrayList<Case>();
    int number = 0;
    for (String line : text(file).lines().toList()) {
      number++;
      try {
        if (!line.isBlank()) {
          cases.add(parse(JSON.readTree(line), number));
        }
      } catch (JsonProcessingException e) {
        throw new IOException("line " + number + " is not JSON: " + e.getOriginalMessage(), e);
      } catch (IllegalArgumentException e) {
        throw new IOException("line " + number + ": " + e.getMessage(), e);
      }
    }
    if (cases.isEmpty()) {
      throw new IOException("it holds no cases");
    }
    return cases;
  }

  private static String text(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is larger than " + (MAX_BYTES >> 20) + " MiB");
      }
      String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (NoSuchFileException e) {
      throw new IOException("there is no such file", e);
    } catch (CharacterCodingException e) {
      throw new IOException("it is not UTF-8 text", e);
    }
  }

  private static Case parse(JsonNode json, int line) {
    if (!json.isObject()) {
      throw new IllegalArgumentException("a case must be a JSON object");
    }
    boolean interruption =
        oneOf(json, "task", "completeness", List.of("completeness", "interruption"))
            .equals("interruption");
    Case.Task task = interruption ? Case.Task.INTERRUPTION : Case.Task.COMPLETENESS;
    String transcript = string(json, json.has("text") ? "text" : "transcript", "");
    if (transcript.isBlank()) {
      throw new IllegalArgumentException("\"transcript\" or \"text\" must hold the user's words");
    }
    return new Case(
        json.hasNonNull("id") ? json.get("id").asText() : "line-" + line,
        task,
        oneOf(json, "label", "", task.labels),
        transcript,
        history(json.path("history")),
        string(json, "assistant_playback", ""),
        state(json, interruption ? State.DUAL : State.LISTEN));
  }

  private static InputState state(JsonNode json, State dialogue) {
    String boundary =
        oneOf(json, "boundary", "sentence_end", List.of("partial", "sentence_end", "final"));
    JsonNode speech = json.path("speech_ms");
    if (json.hasNonNull("speech_ms") && !(speech.isNumber() && speech.asLong() >= 0)) {
      throw new IllegalArgumentException("\"speech_ms\" must be a number, 0 or more");
    }
    return new InputState(
        1,
        Boundary.valueOf(boundary.toUpperCase(Locale.ROOT)),
        dialogue,
        false,
        speech.asLong(InputState.UNKNOWN),
        InputState.UNKNOWN,
        InputState.UNKNOWN,
        Locale.forLanguageTag(string(json, "language", "").replace('_', '-')).getLanguage());
  }

  private static List<TurnContext.Line> history(JsonNode lines) {
    if (!lines.isArray() && !lines.isMissingNode() && !lines.isNull()) {
      throw new IllegalArgumentException("\"history\" must be an array");
    }
    var history = new ArrayList<TurnContext.Line>();
    for (JsonNode line : lines) {
      boolean user = oneOf(line, "role", "", List.of("user", "assistant")).equals("user");
      history.add(
          new TurnContext.Line(
              user ? Floor.USER : Floor.ASSISTANT,
              string(line, "content", ""),
              line.path("truncated").asBoolean()));
    }
    return history;
  }

  private static String oneOf(JsonNode json, String field, String ifAbsent, List<String> allowed) {
    String value = string(json, field, ifAbsent);
    if (!allowed.contains(value)) {
      throw new IllegalArgumentException(
          "\"" + field + "\" must be one of " + String.join(", ", allowed));
    }
    return value;
  }

  private static String string(JsonNode json, String field, String ifAbsent) {
    if (json.hasNonNull(field) && !json.get(field).isTextual()) {
      throw new IllegalArgumentException("\"" + field + "\" must be a string");
    }
    return json.path(field).asText(ifAbsent);
  }
}
