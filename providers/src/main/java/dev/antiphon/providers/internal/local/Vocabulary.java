package dev.antiphon.providers.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/// The text of the recogniser's tokens.
final class Vocabulary {
  /// Tokens past these mark time, and have no text.
  private static final int TEXT_TOKENS = 32_000;

  private final String[] pieces = new String[TEXT_TOKENS];

  /// Reads `model.vocab` and stops there, since most of the file serves only encoding.
  static Vocabulary read(Path tokenizerJson) throws IOException {
    var vocabulary = new Vocabulary();
    try (JsonParser json = new JsonFactory().createParser(tokenizerJson.toFile())) {
      while (json.nextToken() != null) {
        if (json.hasToken(JsonToken.START_OBJECT) && "vocab".equals(json.currentName())) {
          break;
        }
      }
      for (String piece; (piece = json.nextFieldName()) != null; ) {
        vocabulary.pieces[json.nextIntValue(0)] = piece;
      }
    }
    return vocabulary;
  }

  int id(String piece) {
    return Arrays.asList(pieces).indexOf(piece);
  }

  String text(List<Integer> tokens) {
    var bytes = new ByteArrayOutputStream();
    for (int token : tokens) {
      String piece = token < TEXT_TOKENS ? pieces[token] : "";
      if (piece.startsWith("<0x")) {
        bytes.write(HexFormat.fromHexDigits(piece, 3, 5));
      } else {
        bytes.writeBytes(piece.replace('▁', ' ').getBytes(UTF_8));
      }
    }
    return bytes.toString(UTF_8).strip();
  }
}
