package dev.antiphon.media.internal.codec;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/// Parses WAV files as they arrive, one after another.
final class WavStream implements ContainerDecoder.Parser {
  private enum Part {
    FILE_HEADER,
    CHUNK_HEADER,
    FORMAT,
    SAMPLES,
    SKIPPED,
    PADDING
  }

  private static final int FILE_HEADER_BYTES = 12;
  private static final int CHUNK_HEADER_BYTES = 8;

  /// A writer that cannot seek back puts 0, or a size at least this large, before its samples.
  private static final long UNKNOWN_SIZE = 0x7fff0000L;

  private final int outRate;
  private final byte[] header = new byte[WavFormat.MAX_BYTES];
  private int headerLength;
  private Part part = Part.FILE_HEADER;
  private long partLeft = FILE_HEADER_BYTES;
  private boolean oddChunk;
  private @Nullable RawDecoder samples;
  private boolean reachedSamples;

  WavStream(int outRate) {
    this.outRate = outRate;
  }

  @Override
  public void push(byte[] bytes, int offset, int length, PcmSink out) throws InterruptedException {
    for (int at = offset, end = offset + length; at < end; ) {
      int taken = (int) Math.min(end - at, partLeft);
      switch (part) {
        case SAMPLES -> requireNonNull(samples).decode(bytes, at, taken, out);
        case SKIPPED -> {}
        // Some writers leave the padding out, and then this is the next chunk's name.
        case PADDING -> taken = Character.isLetter(bytes[at]) ? 0 : 1;
        case FILE_HEADER, CHUNK_HEADER, FORMAT -> {
          int kept = Math.min(taken, header.length - headerLength);
          System.arraycopy(bytes, at, header, headerLength, kept);
          headerLength += kept;
        }
      }
      at += taken;
      partLeft -= taken;
      if (partLeft == 0 || part == Part.PADDING) {
        endPart(out);
      }
    }
  }

  private void endPart(PcmSink out) throws InterruptedException {
    switch (part) {
      case FILE_HEADER -> checkFileHeader();
      case CHUNK_HEADER -> {
        beginChunk();
        return;
      }
      case FORMAT -> {
        var format = WavFormat.parse(header, headerLength);
        samples = new RawDecoder(format.type(), format.rate(), format.channels(), outRate);
      }
      case SAMPLES -> requireNonNull(samples).finish(out);
      case SKIPPED, PADDING -> {}
    }
    expect(oddChunk ? Part.PADDING : Part.CHUNK_HEADER, oddChunk ? 1 : CHUNK_HEADER_BYTES);
    oddChunk = false;
  }

  private void checkFileHeader() {
    if (!is(0, "RIFF") || !is(8, "WAVE")) {
      throw new BadAudioException(
          "The audio is not WAV"
              + FileTypes.name(header, headerLength).map(name -> " but " + name).orElse(""));
    }
  }

  private void beginChunk() {
    long size = ByteFields.uint32(header, 4);
    if (is(0, "RIFF")) { // The next file, whose header is partly read.
      part = Part.FILE_HEADER;
      partLeft = FILE_HEADER_BYTES - CHUNK_HEADER_BYTES;
      samples = null;
      reachedSamples = false;
      return;
    }
    oddChunk = size % 2 == 1;
    if (is(0, "data")) {
      if (samples == null) {
        throw new BadAudioException("The WAV has no format chunk before its samples");
      }
      reachedSamples = true;
      expect(Part.SAMPLES, size == 0 || size >= UNKNOWN_SIZE ? Long.MAX_VALUE : size);
    } else {
      expect(is(0, "fmt ") ? Part.FORMAT : Part.SKIPPED, size);
    }
  }

  private void expect(Part next, long bytes) {
    part = next;
    partLeft = bytes;
    headerLength = 0;
  }

  private boolean is(int at, String marker) {
    return ByteFields.has(header, at, headerLength, marker);
  }

  /// Fewer samples than promised are accepted, since streaming writers only guess the size.
  @Override
  public void end(PcmSink out) throws InterruptedException {
    if (!reachedSamples) {
      throw new BadAudioException("The WAV ends before its samples begin");
    }
    requireNonNull(samples).finish(out);
  }
}
