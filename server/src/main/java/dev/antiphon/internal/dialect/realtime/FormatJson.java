package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.AudioFormat.Encoding;
import java.util.List;
import java.util.Set;

/// Reads and writes audio `format` objects.
final class FormatJson {
  static final AudioFormat DEFAULT = AudioFormat.pcm(24_000);

  private static final Set<String> FIELDS = Set.of("type", "rate");
  private static final List<Integer> EXTRA_RATES =
      List.of(8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000);

  private FormatJson() {}

  /// The format after an update of `parent`. A format object replaces the old one whole.
  static AudioFormat merge(AudioFormat current, EventFields parent, boolean extras) {
    return parent.merge("format", current, DEFAULT, name -> read(parent.object(name), extras));
  }

  private static AudioFormat read(EventFields format, boolean extras) {
    format.expect(FIELDS);
    String type = format.textOr("type", "audio/pcm");
    return switch (type) {
      case "audio/pcm" -> readPcm(format, extras);
      case "audio/pcmu" -> readFixedRate(format, Encoding.PCMU);
      case "audio/pcma" -> readFixedRate(format, Encoding.PCMA);
      case "audio/opus" -> {
        if (!extras) {
          throw format.invalid("type", "Opus needs the subprotocol antiphon.v1");
        }
        yield readFixedRate(format, Encoding.OPUS);
      }
      default ->
          throw format.invalid(
              "type",
              "expected audio/pcm, audio/pcmu, audio/pcma or, with the subprotocol antiphon.v1,"
                  + " audio/opus, got "
                  + format.quoted("type"));
    };
  }

  private static AudioFormat readPcm(EventFields format, boolean extras) {
    int rate = rate(format, DEFAULT);
    if (!extras && rate != DEFAULT.rate()) {
      throw format.invalid("rate", "a rate other than 24000 needs the subprotocol antiphon.v1");
    }
    if (!EXTRA_RATES.contains(rate)) {
      throw format.invalid("rate", "expected one of " + EXTRA_RATES + ", got " + rate);
    }
    return AudioFormat.pcm(rate);
  }

  private static AudioFormat readFixedRate(EventFields format, Encoding encoding) {
    AudioFormat only = AudioFormat.of(encoding);
    if (rate(format, only) != only.rate()) {
      throw format.invalid("rate", "leave it out, or give " + only.rate() + " for this type");
    }
    return only;
  }

  private static int rate(EventFields format, AudioFormat usual) {
    return format.given("rate") ? format.integer("rate", 8_000, 48_000) : usual.rate();
  }

  static ObjectNode write(AudioFormat format) {
    ObjectNode json = WireJson.object().put("type", "audio/" + WireJson.name(format.encoding()));
    return format.encoding() == Encoding.PCM ? json.put("rate", format.rate()) : json;
  }
}
