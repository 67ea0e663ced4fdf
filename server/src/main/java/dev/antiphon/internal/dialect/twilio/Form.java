package dev.antiphon.internal.dialect.twilio;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/// The fields of a form or a query, sorted as Twilio signs them.
record Form(SortedMap<String, SortedSet<String>> fields) {

  static Form parse(String encoded) throws BadRequest {
    var fields = new TreeMap<String, SortedSet<String>>();
    try {
      for (String pair : encoded.split("&", -1)) {
        String[] parts = pair.split("=", 2);
        fields
            .computeIfAbsent(URLDecoder.decode(parts[0], UTF_8), _ -> new TreeSet<>())
            .add(parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
      }
    } catch (IllegalArgumentException _) {
      throw new BadRequest("The form or the query has a % with no two hex digits after it.");
    }
    return new Form(fields);
  }

  /// Empty if there is no such field.
  String value(String name) {
    SortedSet<String> values = fields.get(name);
    return values == null ? "" : values.getFirst();
  }

  /// What follows the URL in the text that is signed.
  String signedText() {
    var text = new StringBuilder();
    fields.forEach((name, values) -> values.forEach(value -> text.append(name).append(value)));
    return text.toString();
  }
}
