package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.FloatNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// AST's protobuf messages, to and from JSON trees with the vendor's field names.
final class Proto {
  private record Field(int number, String name, String type, boolean repeated) {
    int wireType() {
      return switch (type) {
        case "int", "bool" -> 0;
        case "float" -> 5;
        default -> 2;
      };
    }
  }

  private static final Map<String, List<Field>> MESSAGES =
      schema(
          """
          Request 1:request_meta:RequestMeta 2:event:int 3:user:User 4:source_audio:Audio \
          5:target_audio:Audio 6:request:Params 7:denoise:bool
          RequestMeta 1:endpoint 2:app_key 3:app_id 4:resource_id 5:connection_id 6:session_id \
          7:sequence:int
          User 1:uid 2:did 3:platform 4:sdk_version 5:app_version
          Audio 4:format 5:codec 7:rate:int 8:bits:int 9:channel:int 14:binary_data:bytes
          Params 1:mode 2:source_language 3:target_language 4:speaker_id 5:is_custom_speaker:bool \
          6:tts_resource_id 7:speech_rate:int 8:enable_source_language_detect:bool 100:corpus:Corpus
          Corpus 2:boosting_table_id 3:boosting_table_name 9:hot_words_list:string:repeated \
          10:glossary_list:Entry:repeated 11:correct_words 12:regex_correct_table_id \
          13:regex_correct_table_name 14:glossary_table_id 15:glossary_table_name
          Entry 1:key 2:value
          Response 1:response_meta:ResponseMeta 2:event:int 3:data:bytes 4:text 5:start_time:int \
          6:end_time:int 7:spk_chg:bool 8:muted_duration_ms:int 9:detected_language
          ResponseMeta 1:session_id 2:sequence:int 3:status_code:int 4:message 5:billing:Billing
          Billing 1:items:Item:repeated 2:duration_msec:int 3:word_count:int
          Item 1:unit 2:quantity:float
          """);

  private Proto() {}

  private static Map<String, List<Field>> schema(String table) {
    var messages = new HashMap<String, List<Field>>();
    for (String line : table.lines().toList()) {
      List<String> words = List.of(line.split(" ", -1));
      var fields = new ArrayList<Field>();
      for (String word : words.subList(1, words.size())) {
        String[] parts = word.split(":", -1);
        String type = parts.length > 2 ? parts[2] : "string";
        fields.add(new Field(Integer.parseInt(parts[0]), parts[1], type, parts.length > 3));
      }
      messages.put(words.getFirst(), fields);
    }
    return messages;
  }

  /// The type is `Request` or `Response`.
  static ObjectNode decode(String type, byte[] bytes) {
    ObjectNode message = Json.of();
    var in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    try {
      while (in.hasRemaining()) {
        Field field = field(type, varint(in));
        JsonNode value =
            switch (field.type()) {
              case "int" -> IntNode.valueOf((int) varint(in));
              case "bool" -> BooleanNode.valueOf(varint(in) != 0);
              case "float" -> FloatNode.valueOf(in.getFloat());
              case "string" -> TextNode.valueOf(new String(sized(in), UTF_8));
              case "bytes" -> BinaryNode.valueOf(sized(in));
              default -> decode(field.type(), sized(in));
            };
        if (field.repeated()) {
          message.withArrayProperty(field.name()).add(value);
        } else {
          message.set(field.name(), value);
        }
      }
    } catch (BufferUnderflowException e) {
      throw new Refused(Refused.BAD_PARAMETER, "payload unmarshal: truncated " + type);
    }
    return message;
  }

  static byte[] encode(String type, JsonNode message) {
    var out = new ByteArrayOutputStream();
    for (Field field : MESSAGES.get(type)) {
      JsonNode value = message.get(field.name());
      if (value != null && field.repeated()) {
        value.forEach(item -> write(out, field, item));
      } else if (value != null) {
        write(out, field, value);
      }
    }
    return out.toByteArray();
  }

  private static void write(ByteArrayOutputStream out, Field field, JsonNode value) {
    varint(out, field.number() * 8L + field.wireType());
    switch (field.type()) {
      case "int", "bool" -> varint(out, value.asLong());
      case "float" ->
          out.writeBytes(
              ByteBuffer.allocate(4)
                  .order(ByteOrder.LITTLE_ENDIAN)
                  .putFloat(value.floatValue())
                  .array());
      case "string" -> sized(out, value.asText().getBytes(UTF_8));
      case "bytes" -> sized(out, ((BinaryNode) value).binaryValue());
      default -> sized(out, encode(field.type(), value));
    }
  }

  private static Field field(String type, long tag) {
    for (Field field : MESSAGES.get(type)) {
      if (field.number() * 8L + field.wireType() == tag) {
        return field;
      }
    }
    throw new Refused(
        Refused.BAD_PARAMETER,
        "undocumented field %d of wire type %d in %s".formatted(tag >> 3, tag & 7, type));
  }

  private static byte[] sized(ByteBuffer in) {
    long size = varint(in);
    if (size < 0 || size > in.remaining()) {
      throw new BufferUnderflowException();
    }
    var bytes = new byte[(int) size];
    in.get(bytes);
    return bytes;
  }

  private static void sized(ByteArrayOutputStream out, byte[] bytes) {
    varint(out, bytes.length);
    out.writeBytes(bytes);
  }

  private static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private static void varint(ByteArrayOutputStream out, long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out.write((int) rest | 0x80);
    }
    out.write((int) rest);
  }
}
