package dev.antiphon.providers.internal.local.store;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/// One exact file on the Hugging Face hub.
///
/// @param repository such as `rhasspy/piper-voices`
/// @param revision a commit of that repository
/// @param path where the file is in the repository
/// @param bytes its size
/// @param sha256 its hash, in lower-case hexadecimal
public record ModelFile(
    String repository, String revision, String path, long bytes, String sha256) {
  static final String HUB = "https://huggingface.co";

  String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  String address(String endpoint) {
    return endpoint + "/" + repository + "/resolve/" + revision + "/" + path;
  }

  boolean matches(Path copy) throws IOException {
    if (!Files.isRegularFile(copy) || Files.size(copy) != bytes) {
      return false;
    }
    try {
      var digest = MessageDigest.getInstance("SHA-256");
      Files.copy(copy, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      return HexFormat.of().formatHex(digest.digest()).equals(sha256);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }
}
