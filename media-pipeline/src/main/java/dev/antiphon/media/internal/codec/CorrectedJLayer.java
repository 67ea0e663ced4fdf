package dev.antiphon.media.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import javazoom.jl.decoder.Bitstream;
import javazoom.jl.decoder.Decoder;
import javazoom.jl.decoder.DecoderException;
import javazoom.jl.decoder.FrameDecoder;
import javazoom.jl.decoder.Header;
import javazoom.jl.decoder.JavaLayerException;
import org.jspecify.annotations.Nullable;

/// JLayer with two faults put right.
///
/// At 24 kHz, the usual rate of synthesised speech, it begins a scale factor band at line 330
/// instead of 332, and so fails the conformance stream. And it keeps to the first frame's number of
/// channels, though a stream may change it at a frame whose data began in the one before.
final class CorrectedJLayer extends Decoder {
  static final float FULL_SCALE = 32_700;

  private static final int TABLE_FOR_24_KHZ = 1;
  private static final int BAND = 18;
  private static final int FIRST_LINE = 332;

  private @Nullable FrameDecoder layer3;
  private int channels;

  /// Reads and decodes the stream's next frame, which has this many channels.
  void decodeNext(Bitstream stream, int count) throws JavaLayerException {
    try {
      if (layer3 != null && count != channels) {
        field(stream, "single_ch_mode").setBoolean(stream, count == 1);
        useChannels(layer3, count);
      }
    } catch (ReflectiveOperationException e) {
      throw unexpectedVersion(e);
    }
    channels = count;
    decodeFrame(stream.readFrame(), stream);
    stream.closeFrame();
  }

  @Override
  protected FrameDecoder retrieveDecoder(Header header, Bitstream stream, int layer)
      throws DecoderException {
    if (layer3 == null) {
      layer3 = super.retrieveDecoder(header, stream, layer);
      try {
        var tables = (Object[]) get(layer3, "sfBandIndex"); // Each decoder has its own copy.
        ((int[]) get(tables[TABLE_FOR_24_KHZ], "l"))[BAND] = FIRST_LINE;
      } catch (ReflectiveOperationException e) {
        throw unexpectedVersion(e);
      }
    }
    return layer3;
  }

  private static LinkageError unexpectedVersion(ReflectiveOperationException cause) {
    return new LinkageError("This version of JLayer lacks a member: " + cause.getMessage(), cause);
  }

  /// The second channel starts from silence, and not from where it last stopped.
  private static void useChannels(FrameDecoder decoder, int count)
      throws ReflectiveOperationException {
    field(decoder, "channels").setInt(decoder, count);
    field(decoder, "last_channel").setInt(decoder, count - 1);
    Constructor<?> filter =
        get(decoder, "filter1").getClass().getConstructor(int.class, float.class, float[].class);
    filter.setAccessible(true);
    field(decoder, "filter2").set(decoder, filter.newInstance(1, FULL_SCALE, null));
    Arrays.fill(((float[][]) get(decoder, "prevblck"))[1], 0);
  }

  private static Object get(Object owner, String name) throws ReflectiveOperationException {
    return requireNonNull(field(owner, name).get(owner));
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
