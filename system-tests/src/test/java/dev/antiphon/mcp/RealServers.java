package dev.antiphon.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.testing.Eventually;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// MCP servers on the official SDKs, in one folder: `clinic.py` and npm's `server-everything`.
final class RealServers implements AutoCloseable {
  static final Path HOME = Prerequisites.root().resolve("system-tests/mcp");

  private static final String PYTHON = HOME.resolve(".venv/bin/python").toString();
  private static final String CLINIC = HOME.resolve("clinic.py").toString();
  private static final Path EVERYTHING =
      HOME.resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");

  private final Path folder;
  private final List<Process> started = new ArrayList<>();

  RealServers(Path folder) {
    Prerequisites.require(
        Files.exists(Path.of(PYTHON)) && Files.exists(EVERYTHING),
        "The MCP servers, which .ci/run installs,");
    this.folder = folder;
  }

  static Map<String, Object> clinicOverStdio() {
    return Map.of("command", PYTHON, "args", List.of(CLINIC, "stdio"));
  }

  /// Its last argument only marks the process.
  Map<String, Object> everything(Map<String, String> environment) {
    List<String> args = List.of(EVERYTHING.toString(), "stdio", folder.toString());
    return Map.of("command", "node", "args", args, "env", environment);
  }

  /// The processes of [#everything], whoever started them.
  List<ProcessHandle> everythingProcesses() {
    return ProcessHandle.current()
        .descendants()
        .filter(each -> each.info().commandLine().orElse("").endsWith("stdio " + folder))
        .toList();
  }

  /// Returns once it listens.
  Process startClinic(String transport, int port) throws Exception {
    var builder =
        new ProcessBuilder(PYTHON, CLINIC, transport, "" + port)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("clinic.log").toFile());
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME"));
    Process process = builder.start();
    started.add(process);
    Eventually.until("the clinic listens", () -> listens(port) || !process.isAlive());
    assertThat(process.isAlive()).as(Files.readString(folder.resolve("clinic.log"))).isTrue();
    return process;
  }

  private static boolean listens(int port) {
    try (var _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  String config(Map<String, ?> servers) throws IOException {
    Path file = folder.resolve("mcp.json");
    new ObjectMapper().writeValue(file.toFile(), Map.of("mcpServers", servers));
    return file.toString();
  }

  /// Each name that a clinic has been asked to book.
  List<String> bookings() {
    try {
      return Files.readAllLines(folder.resolve("bookings.txt"));
    } catch (IOException _) {
      return List.of();
    }
  }

  @Override
  public void close() {
    started.forEach(Process::destroyForcibly);
  }
}
