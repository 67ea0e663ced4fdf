package dev.antiphon.internal.dialect.twilio;

import dev.antiphon.internal.dialect.wire.AudioScanner;

/// Finds the audio in a `media` message whose other fields are plain strings, in any order.
final class MediaScanner extends AudioScanner {
  private static final byte[] EVENT = ascii("\"event\"");
  private static final byte[] MEDIA = ascii("\"media\"");
  private static final byte[] PAYLOAD = ascii("\"payload\"");

  @Override
  protected boolean readMembers() {
    boolean isMedia = false;
    boolean known;
    do {
      if (take(EVENT)) {
        isMedia = take(':') && take(MEDIA);
        known = isMedia;
      } else {
        known = take(MEDIA) ? take(':') && readMedia() : skipMember();
      }
    } while (known && take(','));
    return known && isMedia;
  }

  private boolean readMedia() {
    if (!take('{')) {
      return false;
    }
    boolean known;
    do {
      known = take(PAYLOAD) ? take(':') && readAudio() : skipMember();
    } while (known && take(','));
    return known && take('}');
  }

  private boolean skipMember() {
    return readPlainString() >= 0 && take(':') && readPlainString() >= 0;
  }
}
