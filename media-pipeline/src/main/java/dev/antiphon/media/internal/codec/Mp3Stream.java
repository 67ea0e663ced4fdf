package dev.antiphon.media.internal.codec;

import org.jspecify.annotations.Nullable;

/// Finds MP3 frames among tags and junk as they arrive, across any number of files.
///
/// Each step waits until it has all the bytes that could change its decision, or the stream has
/// ended. So the result does not depend on how the stream is split.
final class Mp3Stream implements ContainerDecoder.Parser {
  private static final int MAX_JUNK_BYTES = 1 << 20;

  private final int outRate;
  private final byte[] buffer = new byte[2 * (Mp3Header.MAX_FRAME_BYTES + Mp3Tags.LOOK_AHEAD)];
  private int start;
  private int end;
  private long tagBytesLeft;
  private int junkBytes;

  /// Whether a frame ended exactly at `start`.
  private boolean inSync;

  private int rate;
  private @Nullable Mp3FrameDecoder decoder;
  private @Nullable Resampler resampler;
  private Mp3Info info = Mp3Info.UNKNOWN;
  private long framesInFile;

  Mp3Stream(int outRate) {
    this.outRate = outRate;
  }

  @Override
  public void push(byte[] bytes, int offset, int length, PcmSink out) throws InterruptedException {
    for (int done = 0; done < length; ) {
      int taken = Math.min(length - done, buffer.length - end);
      System.arraycopy(bytes, offset + done, buffer, end, taken);
      end += taken;
      done += taken;
      parse(false, out);
    }
  }

  /// A last frame that is cut short is dropped, as every player does.
  @Override
  public void end(PcmSink out) throws InterruptedException {
    parse(true, out);
    if (resampler == null) {
      throw new BadAudioException("The audio holds no MP3 frame");
    }
    resampler.flush(out);
  }

  private void parse(boolean last, PcmSink out) throws InterruptedException {
    for (int used; (used = step(last, out)) > 0; ) {
      start += used;
    }
    System.arraycopy(buffer, start, buffer, 0, end - start);
    end -= start;
    start = 0;
  }

  /// Deals with what lies at `start` and returns its length, or 0 to wait for more.
  private int step(boolean last, PcmSink out) throws InterruptedException {
    int available = end - start;
    if (tagBytesLeft > 0) {
      int skipped = (int) Math.min(tagBytesLeft, available);
      tagBytesLeft -= skipped;
      return skipped;
    }
    if (available < Mp3Header.BYTES) {
      return 0;
    }
    Mp3Header header = Mp3Header.read(buffer, start);
    int needed = header == null ? 0 : header.frameBytes();
    if (available < needed + (header != null && inSync ? 0 : Mp3Tags.LOOK_AHEAD) && !last) {
      return 0;
    }
    if (header != null && available >= needed && (inSync || isConfirmed(header))) {
      inSync = true;
      junkBytes = 0;
      decodeFrame(header, out);
      return needed;
    }
    inSync = false;
    long tag = Mp3Tags.length(buffer, start, end);
    if (tag > 0) {
      // The decoder is kept: in a broadcast, the next frame's data may begin before the tag.
      info = Mp3Info.UNKNOWN;
      framesInFile = 0;
      tagBytesLeft = tag - 1;
    } else if (++junkBytes > MAX_JUNK_BYTES) {
      throw new BadAudioException("The audio is not MP3: there is no frame in 1 MiB of it");
    }
    return 1;
  }

  /// Any bytes may look like a header, so out of sync one counts only if a header or tag follows
  /// it.
  private boolean isConfirmed(Mp3Header header) {
    int next = start + header.frameBytes();
    if (end - next < Mp3Header.BYTES) {
      return junkBytes == 0;
    }
    Mp3Header following = Mp3Header.read(buffer, next);
    return following != null
        ? following.rate() == header.rate()
        : Mp3Tags.length(buffer, next, end) > 0;
  }

  private void beginFile(Mp3Info described) {
    decoder = null;
    info = described;
    framesInFile = 0;
  }

  private void decodeFrame(Mp3Header header, PcmSink out) throws InterruptedException {
    if (resampler == null || header.rate() != rate) {
      if (resampler != null) {
        resampler.flush(out);
      }
      resampler = new Resampler(header.rate(), outRate);
      rate = header.rate();
      beginFile(Mp3Info.UNKNOWN);
    }
    Mp3Info described = Mp3Info.read(header, buffer, start);
    if (described != null) {
      beginFile(described);
      return;
    }
    if (framesInFile == info.frames()) {
      info = Mp3Info.UNKNOWN; // What follows has no description of its own, so all of it plays.
    }
    if (decoder == null) {
      decoder = new Mp3FrameDecoder(header.samples());
    }
    int count = decoder.decode(header, buffer, start);
    long position = framesInFile++ * header.samples() - info.skip();
    int from = Math.clamp(-position, 0, count);
    int to = Math.clamp(Math.min(info.samples(), position + count) - position, from, count);
    resampler.process(decoder.samples(), from, to - from, out);
  }
}
