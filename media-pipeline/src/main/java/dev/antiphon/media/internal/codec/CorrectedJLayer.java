package dev.antiphon.media.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import javazoom.jl.decoder.Bitstream;
import javazoom.jl.decoder.Decoder;
import javazoom.jl.decoder.DecoderException;
import javazoom.jl.decoder.FrameDecoder;
import javazoom.jl.decoder.Header;

/// JLayer with one table entry put right. At 24 kHz, the usual rate of synthesised speech, it
/// begins a scale factor band at line 330 instead of 332, and so fails the conformance stream.
final class CorrectedJLayer extends Decoder {
  private static final int TABLE_FOR_24_KHZ = 1;
  private static final int BAND = 18;
  private static final int FIRST_LINE = 332;

  private boolean corrected;

  @Override
  protected FrameDecoder retrieveDecoder(Header header, Bitstream stream, int layer)
      throws DecoderException {
    FrameDecoder decoder = super.retrieveDecoder(header, stream, layer);
    if (!corrected) {
      corrected = true;
      var tables = (Object[]) field(decoder, "sfBandIndex"); // Each decoder has its own copy.
      ((int[]) field(tables[TABLE_FOR_24_KHZ], "l"))[BAND] = FIRST_LINE;
    }
    return decoder;
  }

  private static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return requireNonNull(field.get(owner));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of JLayer has no field " + name, e);
    }
  }
}
