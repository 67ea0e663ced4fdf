package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.limits.CpuBoundWork;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;

/// Parses any client event. A first pass that keeps nothing checks the limits, so no tree is built
/// for an event that passes one.
final class EventParser {
  /// The protocol's 15 MiB of audio as base64, and the text around it.
  static final int MAX_MESSAGE_BYTES = 21 << 20;

  static final int MAX_TEXT_BYTES = 1 << 20;

  static final int MAX_TOKENS = 100_000;

  private static final int LARGE_BYTES = 64 * 1024;

  private static final ObjectReader EVENTS =
      WireJson.MAPPER.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private EventParser() {}

  /// @param textBytes all but the audio
  record Size(long textBytes, int tokens) {}

  private interface Pass<T> {
    T run() throws IOException;
  }

  static ObjectNode parseOrEmpty(byte[] utf8) {
    if (utf8.length == 0) {
      return WireJson.object();
    }
    measure(utf8, 0, utf8.length);
    return (ObjectNode) readMeasured(utf8, 0, utf8.length);
  }

  static Size measure(byte[] utf8, int offset, int length) {
    return run(length, () -> checkLimits(utf8, offset, length));
  }

  static JsonNode readMeasured(byte[] utf8, int offset, int length) {
    JsonNode event = run(length, () -> EVENTS.readTree(reader(utf8, offset, length)));
    if (!event.isObject()) {
      String found = event.isMissingNode() ? "nothing" : WireJson.name(event.getNodeType());
      throw new BadEvent(
          "invalid_event", "An event must be a JSON object, got " + found + ".", null);
    }
    return event;
  }

  private static <T> T run(int length, Pass<T> pass) {
    return length > LARGE_BYTES
        ? CpuBoundWork.run(() -> translateErrors(pass))
        : translateErrors(pass);
  }

  private static <T> T translateErrors(Pass<T> pass) {
    try {
      return pass.run();
    } catch (CharacterCodingException _) {
      throw new BadEvent("invalid_json", "The event is not valid UTF-8.", null);
    } catch (StreamConstraintsException _) {
      throw tooLarge("The event holds a number or a field name that is too long.");
    } catch (JsonProcessingException e) {
      throw new BadEvent("invalid_json", "The event is not valid JSON" + where(e) + ".", null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static BadEvent tooLarge(String message) {
    return new BadEvent("event_too_large", message, null);
  }

  private static Size checkLimits(byte[] utf8, int offset, int length) throws IOException {
    long audioBytes = 0;
    int tokens = 0;
    try (JsonParser parser = EVENTS.createParser(reader(utf8, offset, length))) {
      long audioStart = -1;
      while (parser.nextToken() != null) {
        long position = parser.currentTokenLocation().getCharOffset();
        audioBytes += audioStart < 0 ? 0 : position - audioStart;
        boolean audio =
            parser.hasToken(JsonToken.VALUE_STRING) && "audio".equals(parser.currentName());
        audioStart = audio ? position : -1;
        checkText(position - audioBytes);
        if (++tokens > MAX_TOKENS) {
          throw tooLarge("An event may have at most " + MAX_TOKENS + " JSON tokens.");
        }
        if (parser.getParsingContext().getNestingDepth() > WireJson.MAX_DEPTH) {
          throw tooLarge("An event may be nested at most " + WireJson.MAX_DEPTH + " deep.");
        }
      }
    }
    checkText(length - audioBytes);
    return new Size(length - audioBytes, tokens);
  }

  private static void checkText(long bytes) {
    if (bytes > MAX_TEXT_BYTES) {
      throw tooLarge("Audio aside, an event may have at most " + MAX_TEXT_BYTES + " bytes.");
    }
  }

  /// Jackson's own decoding lets some invalid UTF-8 through.
  private static Reader reader(byte[] utf8, int offset, int length) {
    var bytes =
        new ByteArrayInputStream(utf8, offset, length) {
          private long sliceStart = System.nanoTime();

          @Override
          public synchronized int read(byte[] into, int at, int count) {
            if (length > LARGE_BYTES) {
              sliceStart = CpuBoundWork.yieldIfDue(sliceStart);
            }
            return super.read(into, at, count);
          }
        };
    return new InputStreamReader(bytes, UTF_8.newDecoder());
  }

  private static String where(JsonProcessingException e) {
    JsonLocation at = e.getLocation();
    return at == null ? "" : " near line " + at.getLineNr() + ", column " + at.getColumnNr();
  }
}
