package dev.antiphon.internal.dialect.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/// The mapper that all dialects share, and shorthands for it.
public final class WireJson {
  public static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              // Clients choose the names, which must not pile up in a table that all share.
              .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
              // The default keeps 16 KB of buffers for each thread, and so for each call.
              .recyclerPool(JsonRecyclerPools.sharedBoundedPool())
              // Each socket has a limit of its own on a whole message.
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  public static final int MAX_DEPTH = 64;

  /// A tree takes many times the memory of its text.
  private static final int MAX_TOKENS = 10_000;

  /// What a [com.fasterxml.jackson.core.exc.StreamConstraintsException] from [#parse] means.
  public static final String TOO_COMPLEX =
      "A message may have at most %d JSON tokens, nested at most %d deep."
          .formatted(MAX_TOKENS, MAX_DEPTH);

  private static final ObjectMapper SMALL_MESSAGES =
      new ObjectMapper(
          MAPPER
              .getFactory()
              .rebuild()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(MAX_DEPTH)
                      .maxTokenCount(MAX_TOKENS)
                      .build())
              .build());

  private WireJson() {}

  /// For the messages of telephones and devices.
  public static JsonNode parse(byte[] utf8, int offset, int length) throws IOException {
    return SMALL_MESSAGES.readTree(utf8, offset, length);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static byte[] bytes(JsonNode node) {
    try {
      return MAPPER.writeValueAsBytes(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// A constant as JSON spells it.
  public static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
