package dev.antiphon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/// Runs the launcher in a small project of its own, with scripts standing in for Maven and Java.
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
  private static final String DISTRIBUTED = "server/src/dist/antiphon";
  private static final String FAKE_MAVEN =
      """
      #!/bin/sh
      echo "$*" >> "$MAVEN_RUNS"
      echo "Maven's chatter"
      if [ -e server/src/main/broken ]; then echo "$PWD/server/src/main/broken: error"; exit 1; fi
      mkdir -p server/target/lib
      touch server/target/server.jar server/target/server-tests.jar
      cp server/src/main/*.jar server/target/lib
      """;

  private record Run(int status, List<String> out, String err) {}

  private Path folder;
  private Path project;

  @BeforeEach
  void makeProject(@TempDir Path temp) throws IOException {
    folder = temp.toRealPath();
    project = folder.resolve("my project");
    for (String script : List.of("antiphon", DISTRIBUTED)) {
      Path original = Path.of(System.getProperty("antiphon.root"), script);
      write(project.resolve(script), Files.readString(original));
    }
    for (String file : List.of("pom.xml", ".mvn/a", "server/pom.xml", "server/src/main/old.jar")) {
      write(project.resolve(file), "");
    }
    write(folder.resolve("bin/mvn"), FAKE_MAVEN);
    write(project.resolve("LICENSE"), "");
    write(project.resolve("NOTICE"), "");
    for (int version : new int[] {17, 25}) {
      Path jdk = folder.resolve("jdk" + version);
      write(jdk.resolve("release"), "JAVA_VERSION=\"" + version + ".0.1\"\n");
      write(jdk.resolve("bin/javac"), "");
      write(jdk.resolve("bin/java"), "#!/bin/sh\nprintf '%s\\n' " + version + " \"$PWD\" \"$@\"");
    }
    Files.createSymbolicLink(folder.resolve("bin/java"), folder.resolve("jdk25/bin/java"));
    Files.createSymbolicLink(folder.resolve("link"), Path.of("my project/antiphon"));
  }

  @Test
  void runsOnANewEnoughJdkInTheCallersFolderWithStdoutToItself() throws Exception {
    Run run = finish(start("call", "my file.wav", "*"));

    assertThat(run.out())
        .startsWith("25", folder.toString())
        .endsWith("dev.antiphon.internal.cli.Main", "call", "my file.wav", "*")
        .contains("--enable-native-access=ALL-UNNAMED", "-Xmx64m")
        .contains(project.resolve("target/launcher/server") + "/*:my plugin.jar");
    assertThat(run.out()).filteredOn(flag -> flag.endsWith("GC")).containsExactly("-XX:+UseG1GC");
    assertThat(run.err()).doesNotContain("chatter");
  }

  @Test
  void onlyAServerAndItsCheckGetTheModuleThatJavaWarnsOf() throws Exception {
    String flag = "--add-modules=jdk.incubator.vector";

    assertThat(finish(start("serve")).out()).contains(flag);
    assertThat(finish(start("check")).out()).contains(flag);
    assertThat(finish(start("call")).out()).doesNotContain(flag);
  }

  @Test
  void aDistributionServesWithTheSameFlagsAndNoCompilerAndRefusesToBuild() throws Exception {
    List<String> inCheckout = finish(start("serve")).out();
    Files.delete(folder.resolve("maven-runs"));
    Files.delete(folder.resolve("jdk25/bin/javac"));
    Path distributed = Files.move(project.resolve(DISTRIBUTED), folder.resolve("moved"));
    assertThat(finish(start("serve")).err()).contains("found no sources", "do not copy it");
    Files.move(distributed, project.resolve("antiphon"), StandardCopyOption.REPLACE_EXISTING);
    assertThat(finish(start("serve")).err()).contains("found no lib", "do not copy it");
    Files.move(project.resolve("target/launcher/server"), project.resolve("lib"));

    assertThat(finish(start("serve")).out())
        .isEqualTo(
            inCheckout.stream().map(s -> s.replace("target/launcher/server", "lib")).toList());
    for (String command : "dist install test format bench load gatling".split(" ", -1)) {
      Run run = finish(start(command));
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("'" + command + "' needs a checkout");
    }
    assertThat(folder.resolve("maven-runs")).doesNotExist();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void javaIsGivenUtf8WhereNoLocaleIsSet() throws Exception {
    write(folder.resolve("jdk25/bin/java"), "#!/bin/sh\nlocale charmap");

    assertThat(finish(start("check")).out()).containsExactly("UTF-8");
  }

  @Test
  void buildsOnceForTwoLaunchersAndAgainOnlyAfterAChange() throws Exception {
    Process first = start("check");
    Process second = start("check");
    assertThat(List.of(finish(first).status(), finish(second).status())).containsOnly(0);
    assertThat(finish(start("check")).err()).isEmpty();
    assertThat(Files.readAllLines(folder.resolve("maven-runs"))).hasSize(1);

    Path sources = project.resolve("server/src/main");
    Files.move(sources.resolve("old.jar"), sources.resolve("new.jar"));
    assertThat(finish(start("check")).status()).isZero();
    assertThat(project.resolve("target/launcher/server").toFile().list())
        .containsExactlyInAnyOrder("server.jar", "new.jar", "sources.cksum");
    assertThat(project.resolve("server/target")).doesNotExist();
  }

  @Test
  void aFailedBuildNamesTheRealFileAndRunsNothing() throws Exception {
    Path broken = project.resolve("server/src/main/broken");
    write(broken, "");
    Run run = finish(start("check"));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(broken + ": error", "the build failed");
    assertThat(project.resolve("target/launcher")).isEmptyDirectory();
  }

  @Test
  void theLockOfAKilledBuildIsIgnored() throws Exception {
    Process ended = new ProcessBuilder("true").start();
    ended.waitFor();
    Path builds = Files.createDirectories(project.resolve("target/launcher"));
    Files.createSymbolicLink(builds.resolve("lock"), Path.of(Long.toString(ended.pid())));

    assertThat(finish(start("check")).status()).isZero();
  }

  @Test
  void testKeepsCheckedClassesApartAndDiscardsThemWhenAPomChanges() throws Exception {
    assertThat(finish(start("test", "-Dquick")).status()).isZero();
    assertThat(finish(start("test", "-pl", "server")).status()).isZero();
    List<String> runs = Files.readAllLines(folder.resolve("maven-runs"));
    assertThat(runs.getFirst()).endsWith("-Dbuild.folder=target verify -Dquick");
    assertThat(runs.getLast()).endsWith("-Dbuild.folder=target/checked verify -pl server");

    Path checked = project.resolve("server/target/checked/classes/Checked.class");
    write(checked, "");
    finish(start("test"));
    assertThat(checked).exists();
    write(project.resolve("pom.xml"), "another check");
    finish(start("test"));
    assertThat(checked).doesNotExist();
  }

  private Process start(String... arguments) throws IOException {
    var builder = new ProcessBuilder(folder.resolve("link").toString()).directory(folder.toFile());
    builder.command().addAll(List.of(arguments));
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.equals("LANG") || name.startsWith("LC_"));
    environment.put("PATH", folder.resolve("bin") + ":" + environment.get("PATH"));
    environment.put("JAVA_HOME", folder.resolve("jdk17").toString());
    environment.put("ANTIPHON_CLASSPATH", "my plugin.jar");
    environment.put("JAVA_OPTS", "-Xmx64m -XX:+UseG1GC");
    environment.put("MAVEN_RUNS", folder.resolve("maven-runs").toString());
    return builder.start();
  }

  private static Run finish(Process process) throws Exception {
    assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
    return new Run(
        process.exitValue(),
        process.inputReader(UTF_8).readAllLines(),
        process.errorReader(UTF_8).readAllAsString());
  }

  private static void write(Path file, String content) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
