package dev.antiphon.providers.testing.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.helidon.common.buffers.BufferData;
import io.helidon.http.http2.Http2Flag;
import io.helidon.http.http2.Http2FrameData;
import io.helidon.http.http2.Http2FrameHeader;
import io.helidon.http.http2.Http2FrameTypes;
import io.helidon.http.http2.Http2Headers;
import io.helidon.http.http2.Http2HuffmanDecoder;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;

/// HPACK for one connection. Helidon decodes requests, and responses are plain literals.
final class HeaderCodec {
  record Head(String method, String path, Map<String, String> headers) {}

  private final Http2Headers.DynamicTable table = Http2Headers.DynamicTable.create(4096);
  private final Http2HuffmanDecoder huffman = Http2HuffmanDecoder.create();

  Head decode(int stream, byte[] block) {
    var flags = Http2Flag.HeaderFlags.create(Http2Flag.END_OF_HEADERS);
    var frame = Http2FrameHeader.create(block.length, Http2FrameTypes.HEADERS, flags, stream);
    Http2Headers decoded =
        Http2Headers.create(
            null, table, huffman, new Http2FrameData(frame, BufferData.create(block)));
    var headers = new HashMap<String, String>();
    decoded.httpHeaders().forEach(it -> headers.put(it.headerName().lowerCase(), it.values()));
    return new Head(decoded.method().text(), decoded.path(), headers);
  }

  static byte[] encode(int status, Map<String, String> headers) {
    var block = new ByteArrayOutputStream();
    field(block, ":status", String.valueOf(status));
    headers.forEach((name, value) -> field(block, name, value));
    return block.toByteArray();
  }

  private static void field(ByteArrayOutputStream block, String name, String value) {
    block.write(0);
    literal(block, name);
    literal(block, value);
  }

  private static void literal(ByteArrayOutputStream block, String text) {
    int length = text.length();
    if (length >= 127) {
      block.write(127);
      for (length -= 127; length >= 128; length >>= 7) {
        block.write(length | 128);
      }
    }
    block.write(length);
    block.writeBytes(text.getBytes(ISO_8859_1));
  }
}
