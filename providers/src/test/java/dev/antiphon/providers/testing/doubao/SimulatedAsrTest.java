package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Also covers what all the services share: credentials and faults.
class SimulatedAsrTest {
  private static final String REQUEST =
      """
      {"audio":{"format":"pcm"},"request":{"model_name":"bigmodel","show_utterances":true,
       "result_type":"single","end_window_size":200}}
      """;

  @AutoClose private final DoubaoSimulator doubao = new DoubaoSimulator();

  @Test
  void guessesThenSettlesEachUtteranceAndMirrorsGzip() {
    doubao.transcript(heard -> "tone " + heard.tone());
    var client = new RawClient(doubao, Service.ASR);
    client.send(new Frame(1, 0, true, true, 0, 0, "", REQUEST.getBytes(UTF_8)).encode());
    client.send(audio(0, 0, Tones.pcm(4, 16_000, 200)));
    client.send(audio(0, 0, new byte[6400]));
    client.send(audio(Frame.LAST, 0, Tones.pcm(9, 16_000, 100)));

    List<Frame> frames = client.until(Frame::decode, frame -> frame.has(Frame.LAST));
    assertThat(frames).allMatch(Frame::gzip);
    assertThat(
            frames.stream().map(f -> Json.parse(f.payload()).at("/result/utterances").toString()))
        .containsExactly(
            "",
            "[{\"definite\":false,\"start_time\":0,\"end_time\":60,\"text\":\"tone\"}]",
            "[{\"definite\":true,\"start_time\":0,\"end_time\":200,\"text\":\"tone 4\"}]",
            "[{\"definite\":true,\"start_time\":400,\"end_time\":500,\"text\":\"tone 9\"}]");
    assertThat(client.closed)
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo("1000 finish last sequence");
    doubao.awaitOpenConnections(0);
    assertThat(doubao.violations()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "pcm"      | "pcm","sample_rate":16000 | 45000001 undocumented field audio.sample_rate
          "pcm"      | "pcm","rate":8000         | 45000151 invalid audio format
          "single"   | null                      | 45000001 invalid value of request.result_type: null
          200        | 199                       | 45000001 invalid value of request.end_window_size: 199
          "format":"pcm" | "bits":16             | 45000001 missing field audio.format
          """)
  void refusesABadRequest(String good, String bad, String error) {
    assertRefused(start(REQUEST.replace(good, bad)), error);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 45000002",
    "0, 641, 45000151",
    "0, 6402, too large",
    "1, 640, autoAssignedSequence"
  })
  void refusesABadPacket(int flags, int bytes, String error) {
    RawClient client = start(REQUEST);
    client.send(audio(flags, 2, new byte[bytes]));
    assertRefused(client, error);
  }

  @Test
  void refusesAnUploadAheadOfRealTime() {
    doubao.paceSlack(Duration.ofMillis(100));
    RawClient client = start(REQUEST);
    client.send(audio(0, 0, new byte[6400]));
    assertRefused(client, "faster than real time");
  }

  @Test
  void endsAnIdleSessionWithoutBlame() {
    doubao.idleLimit(Service.ASR, Duration.ofMillis(1));
    assertThat(error(start(REQUEST))).startsWith("45000081");
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void wantsTheOldAppIdInEachServicesOwnHeader() {
    var credentials =
        Map.of(
            "X-Api-App-Key",
            DoubaoSimulator.APP_ID,
            "X-Api-Access-Key",
            DoubaoSimulator.ACCESS_KEY);
    new RawClient(doubao, Service.ASR, credentials).socket.abort();
    assertThatThrownBy(() -> new RawClient(doubao, Service.DIALOGUE, credentials))
        .cause()
        .isInstanceOfSatisfying(
            WebSocketHandshakeException.class,
            refused -> {
              assertThat(refused.getResponse().statusCode()).isEqualTo(401);
              assertThat(refused.getResponse().headers().firstValue("X-Tt-Logid")).isPresent();
            });
    assertThat(doubao.violations()).singleElement().asString().startsWith("DIALOGUE: 45000010");
  }

  @Test
  void queuedFaultsStrikeOneConnectionEach() {
    doubao.next(
        Service.ASR,
        Fault.refuseUpgrade(Refusal.BUSY),
        Fault.refuseStart(Refusal.RATE_LIMIT),
        Fault.closeAtOnce(),
        Fault.afterHearing(20, session -> session.fail(Refusal.BUSY)));
    assertThatThrownBy(() -> start(REQUEST)).hasCauseInstanceOf(WebSocketHandshakeException.class);
    assertThat(error(start(REQUEST))).startsWith("45000292");
    assertThat(new RawClient(doubao, Service.ASR).closed)
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo("1000 ");
    RawClient client = start(REQUEST);
    client.send(audio(0, 0, new byte[640]));
    assertThat(error(client)).startsWith("55000031");
    doubao.awaitOpenConnections(0);

    start(REQUEST).next();
    assertThat(doubao.killOne(new Random(1))).isTrue();
    doubao.asr(1).awaitClosed();
    assertThat(doubao.attempts(Service.ASR)).isEqualTo(5);
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void canLeaveACloseUnanswered() {
    doubao.next(Service.ASR, Fault.ignoreClose());
    RawClient client = start(REQUEST);
    client.socket.sendClose(1000, "").join();
    assertThat(client.closed).failsWithin(Duration.ofMillis(200));
    client.socket.abort();
    doubao.awaitOpenConnections(0);
  }

  @Test
  void takesNoAudioWhileItHasStoppedReading() {
    doubao.next(Service.ASR, Fault.onStart(Session::stopReading));
    RawClient client = start(REQUEST);
    client.send(audio(Frame.LAST, 0, new byte[640]));
    AsrSession session = doubao.asr(0);
    assertThat(client.closed).failsWithin(Duration.ofMillis(200));
    assertThat(session.audioMillis()).isZero();
    session.resumeReading();
    session.awaitAudio(20);
  }

  private RawClient start(String request) {
    var client = new RawClient(doubao, Service.ASR);
    client.send(
        new Frame(Frame.REQUEST, 0, true, false, 0, 0, "", request.getBytes(UTF_8)).encode());
    return client;
  }

  private static byte[] audio(int flags, int sequence, byte[] pcm) {
    return new Frame(Frame.AUDIO, flags, false, false, sequence, 0, "", pcm).encode();
  }

  private static String error(RawClient client) {
    Frame error = client.until(Frame::decode, frame -> frame.type() == Frame.ERROR).getLast();
    return error.number() + " " + Json.parse(error.payload()).path("error").asText();
  }

  private void assertRefused(RawClient client, String expected) {
    String error = error(client);
    assertThat(error).contains(expected);
    assertThat(doubao.violations()).containsExactly("ASR: " + error);
  }
}
