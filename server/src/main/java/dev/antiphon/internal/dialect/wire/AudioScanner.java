package dev.antiphon.internal.dialect.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/// Finds the base64 audio in a dialect's JSON message without allocating. One thread uses it.
///
/// It knows any spacing, and the two escapes that JSON writers put into base64. A message that a
/// subclass does not recognise is left untouched, for a full parser.
public abstract class AudioScanner {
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

  /// Whether the message is recognised. If so, its audio has been unescaped in place.
  public final boolean scan(byte[] message, int offset, int length) {
    text = message;
    at = offset;
    end = offset + length;
    escaped = false;
    audioStart = -1;
    boolean found =
        take('{') && readMembers() && take('}') && skipSpace() == end && audioStart >= 0;
    if (found && escaped) {
      unescapeAudio();
    }
    text = NONE; // A large message must not outlive its delivery.
    return found;
  }

  public final int audioOffset() {
    return audioStart;
  }

  public final int audioLength() {
    return audioEnd - audioStart;
  }

  /// Reads what lies between the message's braces, and says whether it was recognised.
  protected abstract boolean readMembers();

  /// Reads the string that holds the audio. A message has only one.
  protected final boolean readAudio() {
    if (audioStart >= 0 || !take('"')) {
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

  /// Reads a string of printable ASCII with no escapes, and returns where its text starts, or -1.
  protected final int readPlainString() {
    if (!take('"')) {
      return -1;
    }
    int start = at;
    // A signed byte is below the space for control characters and for all that is not ASCII.
    while (at < end && text[at] >= ' ' && text[at] != '"' && text[at] != '\\') {
      at++;
    }
    return at < end && text[at++] == '"' ? start : -1;
  }

  protected final int position() {
    return at;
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

  protected final boolean take(char punctuation) {
    boolean found = skipSpace() < end && text[at] == punctuation;
    at += found ? 1 : 0;
    return found;
  }

  protected final boolean take(byte[] literal) {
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

  protected static byte[] ascii(String literal) {
    return literal.getBytes(US_ASCII);
  }
}
