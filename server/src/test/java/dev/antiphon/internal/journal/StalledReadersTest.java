package dev.antiphon.internal.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StalledReadersTest extends JournalFixture {
  private static final int PAGE = 3 << 20;

  @TempDir Path folder;

  @Override
  String newDatabase() {
    return "jdbc:sqlite:" + folder.resolve("journal.db");
  }

  /// Asks for a call's records, and stops reading once the answer has begun.
  private InputStream stall(Api api, String id) throws IOException {
    Socket socket = closeLater(new Socket());
    socket.setReceiveBufferSize(4096);
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), api.port()));
    String request = "GET /v1/calls/%s HTTP/1.1\r\nHost: localhost\r\n\r\n".formatted(id);
    socket.getOutputStream().write(request.getBytes(US_ASCII));
    assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
    return socket.getInputStream();
  }

  @Test
  void readersThatStallKeepNobodyWaitingAndOnlyTheirOwnKeyIsCutOff() throws Exception {
    Journal node = node();
    say(begin(node, "ours"), "x".repeat(PAGE));
    flush(node);
    say(node.begin(header("theirs", THEIRS), () -> {}), "x".repeat(PAGE));
    flush(node);
    Api ours = serve(node, OURS);
    Api theirs = serve(node, THEIRS);

    InputStream slow = stall(theirs, "theirs");
    var stalled = new ArrayList<InputStream>();
    while (stalled.size() < 12) {
      stalled.add(stall(ours, "ours"));
    }

    assertThat(theirs.get("").get("data")).hasSize(1);
    assertThat(ours.get("/ours").at("/data/0/data/text").asText()).hasSize(PAGE);
    assertThat(slow.readNBytes(PAGE).length).isEqualTo(PAGE);
    assertThat(stalled.getLast().readNBytes(PAGE).length).isEqualTo(PAGE);
    assertThat(stalled.getFirst().readNBytes(PAGE).length).as("memory is bounded").isLessThan(PAGE);
  }
}
