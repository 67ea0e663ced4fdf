package dev.antiphon.providers.doubao;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Transformer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.DuplexSession;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;

class DuplexContractTest extends RealtimeContractSuite {
  private static byte[] keepAlive;

  @BeforeAll
  static void learnTheKeepAlivePacket() {
    try (var doubao = new DoubaoSimulator().anyPace();
        var _ = new RealtimeCall(new DoubaoDuplex(RealtimeCall.clientOf(doubao)))) {
      doubao.duplex(0).awaitAudio(20);
      keepAlive = doubao.duplex(0).packets().getFirst();
    }
  }

  @Override
  Service service() {
    return Service.DUPLEX;
  }

  @Override
  Transformer adapter(AudioFormat.Encoding output) {
    return new DoubaoDuplex(client).withOutput(output).withUsage(usage::add);
  }

  @Override
  void speechBegins(Session session, int turn) {
    ((DuplexSession) session).transcriptionStarted(turn).hypothesis(turn, "hello");
  }

  @Override
  void guesses(Session session, int turn, String text) {
    ((DuplexSession) session).hypothesis(turn, text);
  }

  @Override
  void speechEnds(Session session, int turn, String text) {
    ((DuplexSession) session).transcriptionCompleted(turn, text);
  }

  @Override
  void writes(Session session, int turn, String text) {
    ((DuplexSession) session).textDelta(turn, text);
  }

  @Override
  void endsText(Session session, int turn, String whole) {
    ((DuplexSession) session).textDone(turn, whole);
  }

  @Override
  void startsAudio(Session session, int turn) {
    ((DuplexSession) session).audioStarted(turn);
  }

  @Override
  void endsAudio(Session session, int turn) {
    ((DuplexSession) session).audioDone(turn).responseDone();
  }

  @Override
  void bills(Session session) {
    ((DuplexSession) session).responseDone();
  }

  @Override
  List<byte[]> uploaded(Session session) {
    return session.packets().stream().filter(packet -> !Arrays.equals(packet, keepAlive)).toList();
  }

  @Override
  boolean reconnects() {
    return false;
  }
}
