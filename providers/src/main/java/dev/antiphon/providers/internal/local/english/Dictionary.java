package dev.antiphon.providers.internal.local.english;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/// Pronunciations in CMUdict's format: on each line a word, then its ARPAbet phones.
///
/// It keeps the file's text and a hash table of offsets into it, since a map would need a quarter
/// of a million strings.
final class Dictionary {
  private final String text;

  /// Open addressing. A slot holds the offset of a line plus one, or 0.
  private final int[] slots;

  static Dictionary bundled() throws IOException {
    try (InputStream file =
            requireNonNull(Dictionary.class.getResourceAsStream("cmudict.dict.gz"));
        InputStream in = new GZIPInputStream(file, 1 << 16)) {
      return new Dictionary(new String(in.readAllBytes(), ISO_8859_1));
    }
  }

  /// A user's file, in which a mistake is reported by its line.
  static Dictionary read(Path file) throws IOException {
    var entries = new StringBuilder();
    int number = 0;
    for (String line : Files.readString(file).replace("\uFEFF", "").lines().toList()) {
      number++;
      String[] fields = line.replaceFirst("#.*|;;;.*", "").strip().split("\\s+", 2);
      if (fields[0].isEmpty()) {
        continue;
      }
      String phones = fields.length == 1 ? "" : fields[1].toUpperCase(Locale.ROOT);
      List<String> each = List.of(phones.split("\\s+"));
      if (!each.stream().allMatch(BritishIpa::isPhone)) {
        throw new IOException(
            "line %d is not a word and its phones, as in: tomato T AH0 M EY1 T OW2"
                .formatted(number));
      }
      entries.append(fields[0].toLowerCase(Locale.ROOT) + " " + String.join(" ", each) + "\n");
    }
    return new Dictionary(entries.toString());
  }

  /// @param text lines that end in a line feed, with lower-case words and single spaces
  Dictionary(String text) {
    this.text = text;
    int lines = 0;
    for (int line = 0; line < text.length(); line = text.indexOf('\n', line) + 1) {
      lines++;
    }
    slots = new int[2 * lines + 1];
    for (int line = 0; line < text.length(); line = text.indexOf('\n', line) + 1) {
      int slot = firstSlot(text.substring(line, text.indexOf(' ', line)));
      while (slots[slot] != 0) {
        slot = (slot + 1) % slots.length;
      }
      slots[slot] = line + 1;
    }
  }

  private int firstSlot(String word) {
    // Similar words have consecutive hash codes, which would pile up in neighbouring slots.
    return Math.floorMod(word.hashCode() * 0x9E3779B9, slots.length);
  }

  /// The first pronunciation of a lower-case word.
  Optional<List<String>> phones(String word) {
    for (int slot = firstSlot(word); slots[slot] != 0; slot = (slot + 1) % slots.length) {
      int line = slots[slot] - 1;
      if (text.startsWith(word + " ", line)) {
        String phones = text.substring(line + word.length() + 1, text.indexOf('\n', line));
        return Optional.of(
            Arrays.stream(phones.split(" ")).takeWhile(phone -> !phone.equals("#")).toList());
      }
    }
    return Optional.empty();
  }
}
