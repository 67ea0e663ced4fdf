package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.antiphon.internal.dialect.wire.AudioScanner;
import org.jspecify.annotations.Nullable;

/// Finds the audio in an `input_audio_buffer.append`. Only the reader uses it.
///
/// It knows `type`, `audio` and `event_id` in any order. Anything else is for [EventParser].
final class AppendScanner extends AudioScanner {
  private static final byte[] TYPE = ascii("\"type\"");
  private static final byte[] AUDIO = ascii("\"audio\"");
  private static final byte[] EVENT_ID = ascii("\"event_id\"");
  private static final byte[] APPEND = ascii("\"input_audio_buffer.append\"");
  private static final byte[] NULL = ascii("null");

  private int idStart;
  private int idEnd;

  @Nullable String eventId(byte[] message) {
    return idStart < 0 ? null : new String(message, idStart, idEnd - idStart, US_ASCII);
  }

  @Override
  protected boolean readMembers() {
    idStart = -1;
    boolean isAppend = false;
    do {
      if (take(AUDIO)) {
        if (!(take(':') && readAudio())) {
          return false;
        }
      } else if (take(TYPE)) {
        isAppend = take(':') && take(APPEND);
        if (!isAppend) {
          return false;
        }
      } else if (!(idStart < 0 && take(EVENT_ID) && take(':') && (take(NULL) || readId()))) {
        return false;
      }
    } while (take(','));
    return isAppend;
  }

  private boolean readId() {
    idStart = readPlainString();
    idEnd = position() - 1;
    return idStart >= 0 && idEnd - idStart <= EventReceiver.MAX_EVENT_ID_CHARACTERS;
  }
}
