package dev.antiphon.providers.testing;

import static dev.antiphon.providers.testing.OpenAiRules.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A transcription request's multipart form, as the [OpenAiSimulator] reads it.
record Upload(ObjectNode fields, OpenAiSimulator.Audio audio) {
  private static final Pattern TYPE = Pattern.compile("multipart/form-data; ?boundary=(.+)");
  private static final Pattern PART_HEAD =
      Pattern.compile(
          "\\r\\nContent-Disposition: form-data; name=\"(\\w+)\"(?:; filename=\"([^\"]+)\")?\\r\\n"
              + "(?:Content-Type: [^\r]+\\r\\n)?\\r\\n");

  static Upload parse(HttpExchange exchange, byte[] bytes) {
    Matcher type =
        TYPE.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Content-Type")));
    require(type.matches(), "The content type must be a multipart form");
    require(bytes.length <= 25 << 20, "The upload is over 25 MB");
    String body = "\r\n" + new String(bytes, ISO_8859_1);
    String[] parts = body.split(Pattern.quote("\r\n--" + type.group(1)), -1);
    require(parts[parts.length - 1].startsWith("--"), "The form is not closed");
    ObjectNode fields = OpenAiSimulator.JSON.createObjectNode();
    OpenAiSimulator.Audio audio = null;
    for (int i = 1; i < parts.length - 1; i++) {
      Matcher head = PART_HEAD.matcher(parts[i]);
      require(head.lookingAt(), "A part is malformed");
      byte[] content = parts[i].substring(head.end()).getBytes(ISO_8859_1);
      if (head.group(1).equals("file")) {
        require(String.valueOf(head.group(2)).endsWith(".wav"), "Unrecognized file format");
        audio = readWav(content);
      } else {
        fields.put(head.group(1), new String(content, UTF_8));
      }
    }
    require(audio != null, "A file is required");
    return new Upload(fields, audio);
  }

  /// Reads only the plainest layout: 16-bit mono after a 44-byte header.
  private static OpenAiSimulator.Audio readWav(byte[] file) {
    var wav = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    require(
        file.length >= 44
            && new String(file, 0, 40, ISO_8859_1).matches("(?s)RIFF.{4}WAVEfmt .{20}data")
            && wav.getInt(4) == file.length - 8
            && wav.getShort(20) == 1
            && wav.getShort(22) == 1
            && wav.getShort(34) == 16
            && wav.getInt(40) == file.length - 44,
        "The audio could not be decoded");
    var samples = new short[(file.length - 44) / 2];
    wav.position(44).asShortBuffer().get(samples);
    require(10L * samples.length >= wav.getInt(24), "The audio is shorter than 0.1 seconds");
    return new OpenAiSimulator.Audio(samples, wav.getInt(24));
  }
}
