package dev.antiphon.internal.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.testing.CapturedLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalKeyTest {
  @TempDir private Path folder;

  @Test
  void itIsItsOwnersAloneOutlivesARestartAndIsNotLogged() throws Exception {
    Path file = folder.resolve("key");
    try (var log = new CapturedLog("dev.antiphon.internal.access")) {
      String key = LocalKey.keptIn(file);
      assertThat(LocalKey.keptIn(file)).isEqualTo(key);
      assertThat(log.lines.toString()).contains(file.toString()).doesNotContain(key);
    }
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void oneThatOthersCouldReadIsReplaced() throws Exception {
    Path file = folder.resolve("key");
    String exposed = LocalKey.keptIn(file);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));

    String fresh = LocalKey.keptIn(file);
    assertThat(fresh).isNotEqualTo(exposed).isEqualTo(LocalKey.keptIn(file));
  }

  @Test
  void aLinkIsNeitherBelievedNorWrittenThrough() throws Exception {
    Path target = folder.resolve("target");
    String planted = LocalKey.keptIn(target);
    Path link = Files.createSymbolicLink(folder.resolve("key"), target);

    assertThat(LocalKey.keptIn(link)).isNotEqualTo(planted);
    assertThat(target).hasContent(planted);
  }

  @Test
  void whereNoFileCanBeWrittenThereIsStillAKey() {
    assertThat(LocalKey.keptIn(folder.resolve("absent/key"))).hasSize(48);
  }
}
