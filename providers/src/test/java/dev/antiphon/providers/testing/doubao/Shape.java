package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/// The documented fields of a message. Anything else, and any null, is refused.
///
/// A line gives a path and what may stand there: `string`, `bool`, `object`, `any`, a range such as
/// `1..5`, or values such as `pcm|wav`. `[]` stands for a list's items. A path that ends in `!` is
/// required wherever its parent is present.
final class Shape {
  private final Map<String, Shape> fields = new LinkedHashMap<>();
  private Predicate<JsonNode> accepts = JsonNode::isObject;
  private boolean required;
  private boolean opaque;

  static Shape of(String table) {
    var root = new Shape();
    for (String line : table.lines().toList()) {
      String[] columns = line.strip().split(" +", 2);
      Shape shape = root;
      for (String name : columns[0].replace("!", "").replace("[]", ".[]").split("\\.", -1)) {
        if (name.equals("[]")) {
          shape.accepts = JsonNode::isArray;
        }
        shape = shape.fields.computeIfAbsent(name, _ -> new Shape());
      }
      shape.required = columns[0].endsWith("!");
      shape.opaque = columns[1].equals("any");
      shape.accepts = rule(columns[1]);
    }
    return root;
  }

  private static Predicate<JsonNode> rule(String rule) {
    int dots = rule.indexOf("..");
    if (dots > 0) {
      long least = Long.parseLong(rule.substring(0, dots));
      long most = Long.parseLong(rule.substring(dots + 2));
      return value -> value.isIntegralNumber() && value.asLong() >= least && value.asLong() <= most;
    }
    List<String> values = List.of(rule.split("\\|", -1));
    boolean numeric = rule.matches("[0-9|]+");
    return switch (rule) {
      case "string" -> JsonNode::isTextual;
      case "bool" -> JsonNode::isBoolean;
      case "object" -> JsonNode::isObject;
      case "list" -> JsonNode::isArray;
      case "any" -> value -> !value.isNull();
      default -> value -> value.isIntegralNumber() == numeric && values.contains(value.asText());
    };
  }

  void check(JsonNode message, int code) {
    check(message, "", code);
  }

  private void check(JsonNode value, String path, int code) {
    if (!accepts.test(value)) {
      throw new Refused(code, "invalid value of " + path + ": " + value);
    }
    if (opaque) {
      return;
    }
    if (value.isArray()) {
      value.forEach(item -> fields.get("[]").check(item, path + "[]", code));
      return;
    }
    String prefix = path.isEmpty() ? "" : path + ".";
    for (var field : value.properties()) {
      Shape shape = fields.get(field.getKey());
      if (shape == null) {
        throw new Refused(code, "undocumented field " + prefix + field.getKey());
      }
      shape.check(field.getValue(), prefix + field.getKey(), code);
    }
    fields.forEach(
        (name, shape) -> {
          if (shape.required && !value.has(name)) {
            throw new Refused(code, "missing field " + prefix + name);
          }
        });
  }
}
