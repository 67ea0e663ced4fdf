package dev.antiphon.internal.realtime;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Finds the audio in an `input_audio_buffer.append` without allocating. Only the reader uses it.
///
/// It knows `type`, `audio` and `event_id` in any order and spacing, and the two escapes that JSON
/// writers put into base64. Anything else it leaves, untouched, to [EventParser].
final class AppendScanner {
  private static final byte[] TYPE = ascii("\"type\"");
  private static final byte[] AUDIO = ascii("\"audio\"");
  private static final byte[] EVENT_ID = ascii("\"event_id\"");
  private static final byte[] APPEND = ascii("\"input_audio_buffer.append\"");
  private static final byte[] NULL = ascii("null");
  private static final byte[] ESCAPED_SLASH = ascii("\\/");
  private static final byte[] ESCAPED_PLUS = ascii("\\u002B");
  private static final byte[] NONE = {};

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  private byte[] text = NONE;
  private int at;
  private int end;
  private boolean escaped;
  private int audioStart;
  private int audioEnd;
  private int idStart;
  private int idEnd;

  /// Whether the message is such an append. If so, its audio has been unescaped where it lies.
  boolean scan(byte[] message, int offset, int length) {
    text = message;
    at = offset;
    end = offset + length;
    escaped = false;
    audioStart = -1;
    idStart = -1;
    boolean found = readEvent();
    if (found && escaped) {
      unescapeAudio();
    }
    text = NONE; // A large message must not outlive its delivery.
    return found;
  }

  int audioOffset() {
    return audioStart;
  }

  int audioLength() {
    return audioEnd - audioStart;
  }

  @Nullable String eventId(byte[] message) {
    return idStart < 0 ? null : new String(message, idStart, idEnd - idStart, US_ASCII);
  }

  private boolean readEvent() {
    if (!take('{')) {
      return false;
    }
    boolean isAppend = false;
    do {
      if (take(AUDIO)) {
        if (!(audioStart < 0 && take(':') && readAudio())) {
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
    return take('}') && skipSpace() == end && isAppend && audioStart >= 0;
  }

  private boolean readAudio() {
    if (!take('"')) {
      return false;
    }
    audioStart = at;
    while (skipToQuoteOrEscape() < end) {
      if (text[at] == '"') {
        audioEnd = at++;
        return true;
      }
      escaped = true;
      if (!(takeHere(ESCAPED_SLASH) || takeHere(ESCAPED_PLUS))) {
        return false;
      }
    }
    return false;
  }

  private boolean readId() {
    if (!take('"')) {
      return false;
    }
    idStart = at;
    // A signed byte is below the space for control characters and for all that is not ASCII.
    while (at < end && text[at] >= ' ' && text[at] != '"' && text[at] != '\\') {
      at++;
    }
    idEnd = at;
    return idEnd - idStart <= EventReceiver.MAX_EVENT_ID_CHARACTERS
        && at < end
        && text[at++] == '"';
  }

  private void unescapeAudio() {
    at = audioStart;
    int kept = audioStart;
    while (at < audioEnd) {
      int from = at;
      int run = skipToQuoteOrEscape() - from;
      System.arraycopy(text, from, text, kept, run);
      kept += run;
      if (takeHere(ESCAPED_SLASH)) {
        text[kept++] = '/';
      } else if (takeHere(ESCAPED_PLUS)) {
        text[kept++] = '+';
      }
    }
    audioEnd = kept;
  }

  /// Looks at eight bytes a step.
  private int skipToQuoteOrEscape() {
    byte[] bytes = text;
    int next = at;
    for (; next <= end - Long.BYTES; next += Long.BYTES) {
      long word = (long) LONGS.get(bytes, next);
      long hits = zeroBytes(word ^ (ONES * '"')) | zeroBytes(word ^ (ONES * '\\'));
      if (hits != 0) {
        next += Long.numberOfTrailingZeros(hits) / Byte.SIZE;
        break;
      }
    }
    while (next < end && bytes[next] != '"' && bytes[next] != '\\') {
      next++;
    }
    at = next;
    return next;
  }

  /// Its lowest set bit lies in the word's first zero byte.
  private static long zeroBytes(long word) {
    return (word - ONES) & ~word & (ONES << 7);
  }

  private boolean take(char punctuation) {
    boolean found = skipSpace() < end && text[at] == punctuation;
    at += found ? 1 : 0;
    return found;
  }

  private boolean take(byte[] literal) {
    skipSpace();
    return takeHere(literal);
  }

  private boolean takeHere(byte[] literal) {
    int after = at + literal.length;
    boolean found = after <= end && Arrays.equals(text, at, after, literal, 0, literal.length);
    at = found ? after : at;
    return found;
  }

  private int skipSpace() {
    while (at < end
        && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t')) {
      at++;
    }
    return at;
  }

  private static byte[] ascii(String literal) {
    return literal.getBytes(US_ASCII);
  }
}
