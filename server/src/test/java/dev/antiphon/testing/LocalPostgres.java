package dev.antiphon.testing;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/// A real PostgreSQL, from Debian's package, on loopback and in a temporary folder.
public final class LocalPostgres implements AutoCloseable {
  public static final String PASSWORD = "p4ss-of-the-tests";

  /// PostgreSQL refuses to run as root.
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path programs = programs();
  private final Path folder = Files.createTempDirectory("antiphon-postgres");
  private final int port = Ports.freePort();
  private final Thread ifForgotten = new Thread(this::remove);
  private final String options;
  private int databases;
  private boolean running;

  /// One that never waits for the disk, which only a power cut could tell.
  public LocalPostgres() throws IOException {
    this(false);
  }

  public LocalPostgres(boolean fsync) throws IOException {
    options = "-h 127.0.0.1 -k '' -p " + port + " -c fsync=" + fsync;
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    if (ROOT) {
      var user = folder.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(folder, user.lookupPrincipalByName("postgres"));
      Files.setOwner(password, Files.getOwner(folder));
    }
    Runtime.getRuntime().addShutdownHook(ifForgotten);
    run("initdb", "-Uantiphon", "-Apassword", "--pwfile=password", "-EUTF8", "--no-locale", "-N");
    start();
  }

  private static Path programs() {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    Path newest =
        Stream.of(versions == null ? new File[0] : versions)
            .map(version -> version.toPath().resolve("bin"))
            .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
            .max(Comparator.naturalOrder())
            .orElse(null);
    Prerequisites.require(newest != null, "PostgreSQL");
    return newest;
  }

  /// Makes an empty database, and returns its JDBC URL.
  public String newDatabase() throws SQLException {
    return newDatabase("");
  }

  public String newDatabase(String options) throws SQLException {
    String name = "journal" + ++databases;
    execute("CREATE DATABASE " + name + " " + options);
    return url(name);
  }

  /// Like [#newDatabase], and much quicker: an empty schema in a shared database.
  public String newSchema() throws SQLException {
    String name = "journal" + ++databases;
    execute("CREATE SCHEMA " + name);
    return url("postgres").replace("?", "?currentSchema=" + name + "&");
  }

  private void execute(String sql) throws SQLException {
    try (var connection = DriverManager.getConnection(url("postgres"));
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private String url(String database) {
    return "jdbc:postgresql://127.0.0.1:%d/%s?user=antiphon&password=%s"
        .formatted(port, database, PASSWORD);
  }

  public void start() {
    if (!running) {
      running = true;
      run("pg_ctl", "start", "-w", "-l", "log", "-o", options);
    }
  }

  /// Stops it as a crash would.
  public void crash() {
    if (running) {
      running = false;
      run("pg_ctl", "stop", "-w", "-m", "immediate");
    }
  }

  private void run(String program, String... arguments) {
    var command = new ArrayList<String>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    Path output = folder.resolve("output");
    var builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.redirectOutput(output.toFile()).environment().put("PGDATA", folder + "/data");
    try {
      Process process = builder.start();
      if (!process.waitFor(90, SECONDS) || process.exitValue() != 0) {
        process.destroyForcibly();
        Path log = folder.resolve("log");
        String logged = Files.exists(log) ? Files.readString(log) : "";
        throw new AssertionError(command + " failed: " + Files.readString(output) + logged);
      }
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void remove() {
    crash();
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(ifForgotten);
    remove();
  }
}
