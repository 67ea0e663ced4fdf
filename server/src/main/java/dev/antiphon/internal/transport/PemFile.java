package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.SettingsException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/// The file that a setting names, and the PEM blocks in it. Text around the blocks is ignored.
final class PemFile {
  private static final int MAX_BYTES = 1024 * 1024;
  private static final Pattern BLOCK =
      Pattern.compile(
          "-----BEGIN ([A-Z0-9 ]+)-----(.*?)(?:(-----END \\1-----)|\\z)", Pattern.DOTALL);

  record Block(String label, String body, boolean ended) {}

  private final Setting<Path> setting;
  private final Path path;
  private final List<Block> blocks;

  PemFile(Setting<Path> setting, Path path) {
    this.setting = setting;
    this.path = path;
    blocks =
        BLOCK
            .matcher(text())
            .results()
            .map(found -> new Block(found.group(1), found.group(2), found.group(3) != null))
            .toList();
  }

  private String text() {
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw problem("is over 1 MiB, too large for a certificate or a key");
      }
      // Windows PowerShell's `>` writes UTF-16.
      boolean wide = bytes.length > 1 && bytes[0] == (byte) 0xff && bytes[1] == (byte) 0xfe;
      return new String(bytes, wide ? UTF_16 : ISO_8859_1);
    } catch (NoSuchFileException _) {
      throw problem("does not exist");
    } catch (AccessDeniedException _) {
      throw problem("cannot be read by the user " + System.getProperty("user.name"));
    } catch (IOException e) {
      throw problem("cannot be read: " + e.getMessage());
    }
  }

  List<Block> certificates() {
    return blocks.stream().filter(block -> block.label().equals("CERTIFICATE")).toList();
  }

  List<Block> privateKeys() {
    return blocks.stream().filter(block -> block.label().endsWith("PRIVATE KEY")).toList();
  }

  byte[] decode(Block block) {
    if (!block.ended()) {
      throw problem("is cut short: its " + block.label() + " has no END line");
    }
    try {
      return Base64.getDecoder().decode(block.body().replaceAll("\\s", ""));
    } catch (IllegalArgumentException _) {
      throw damaged(block);
    }
  }

  SettingsException damaged(Block block) {
    return problem("holds a damaged " + block.label());
  }

  /// Says what the file holds in place of `wanted`.
  ///
  /// @param fromDer the `openssl` command that takes it from a DER file
  /// @param fromPkcs12 the options of `openssl pkcs12` that do
  SettingsException lacks(String wanted, String fromDer, String fromPkcs12, String output) {
    if (!blocks.isEmpty()) {
      return problem("holds a " + blocks.getFirst().label() + " but no " + wanted);
    }
    return problem(
        "is not PEM: it has no BEGIN line. Convert DER with `%s`, or PKCS #12 with `%s`"
            .formatted(
                openssl(fromDer + " -inform der", output),
                openssl("pkcs12 " + fromPkcs12, output)));
  }

  /// A command that reads this file, fit to paste into a shell.
  String openssl(String command, String output) {
    String quoted = "'" + path.toString().replace("'", "'\\''") + "'";
    return "openssl " + command + " -in " + quoted + " -out " + output;
  }

  SettingsException problem(String what) {
    return new SettingsException(List.of(this + " " + what));
  }

  @Override
  public String toString() {
    return setting + " (" + path + ")";
  }
}
