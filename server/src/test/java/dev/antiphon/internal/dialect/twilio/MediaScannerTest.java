package dev.antiphon.internal.dialect.twilio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MediaScannerTest {
  private static final String USUAL =
      "{'event':'media','sequenceNumber':'3','media':{'track':'inbound','chunk':'1',"
          + "'timestamp':'5','payload':'a/+b'},'streamSid':'MZ1'}";

  private final MediaScanner scanner = new MediaScanner();

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(US_ASCII);
  }

  @ParameterizedTest
  @ValueSource(strings = {USUAL, " { 'media' : {'payload': 'a\\/\\u002Bb' },\n'event': 'media' } "})
  void findsThePayloadAndNothingInAnyPartOfTheMessage(String text) {
    byte[] message = json(text);
    for (int length = 0; length < text.stripTrailing().length(); length++) {
      assertThat(scanner.scan(message, 0, length)).isFalse();
    }
    assertThat(scanner.scan(message, 0, message.length)).isTrue();
    assertThat(new String(message, scanner.audioOffset(), scanner.audioLength(), US_ASCII))
        .isEqualTo("a/+b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'media':{'payload':'a\\/+b'},'event':'mark'}",
        "{'media':{'payload':'a\\/+b'}}",
        "{'event':'media','media':{'payload':'a\\/+b','chunk':1}}",
        "{'event':'media','media':{'track':'inbound'}}"
      })
  void leavesTheRestUntouched(String text) {
    byte[] message = json(text);
    assertThat(scanner.scan(message, 0, message.length)).isFalse();
    assertThat(message).isEqualTo(json(text));
  }

  @Test
  void allocatesNothing() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    byte[] message = json(USUAL);
    int found = scanner.scan(message, 0, message.length) ? 0 : -1;
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < 100_000; i++) {
      found += scanner.scan(message, 0, message.length) ? 1 : 0;
    }
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(found);
  }
}
