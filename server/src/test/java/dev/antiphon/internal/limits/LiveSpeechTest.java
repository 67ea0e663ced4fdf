package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/// Nothing that other calls hold takes the room of live speech. The clock is made up.
class LiveSpeechTest {
  private static final int SECOND = 32_000;

  private final HeapShare share = new HeapShare(256 << 20);
  private final List<String> evicted = new ArrayList<>();
  private long nowNanos;

  private AudioReservation call(String account, String name) {
    return share.forCall(account, () -> evicted.add(name)).openForAudio(SECOND, 3, () -> nowNanos);
  }

  private void speak(AudioReservation call, int fromSecond, int toSecond) {
    for (int second = fromSecond; second <= toSecond; second++) {
      nowNanos += 1_000_000_000;
      assertThat(call.resize((long) second * SECOND)).as("second %d", second).isTrue();
    }
  }

  /// Forty calls of the keyless account add text until each is refused.
  private static List<HeapShare.Reservation> fillWithText(HeapShare share) {
    var holdings = new ArrayList<HeapShare.Reservation>();
    for (int i = 0; i < 40; i++) {
      HeapShare.Reservation reservation = share.forCall("local", () -> {}).open(0);
      holdings.add(reservation);
      for (long step = 1L << 40; step > 0; ) {
        step = reservation.add(step) ? step : step / 2;
      }
    }
    return holdings;
  }

  @Test
  void aLongSentenceIsHeardWholeWhileTextFillsTheShare() throws Exception {
    List<HeapShare.Reservation> text = fillWithText(HeapShare.OF_THIS_JVM);
    try (var server = new TestCalls();
        var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      server.recognizer = (pcm, _) -> pcm.length / TestCaller.RATE + " seconds";

      caller.speak(20_000);
      caller.stayQuiet(700);

      assertThat(caller.await(CallEvent.Transcribed.class).text()).isEqualTo("20 seconds");
    } finally {
      text.forEach(HeapShare.Reservation::close);
    }
  }

  @Test
  void theLongestTurnHasRoomThoughAnUploadHasNone() {
    fillWithText(share);

    AudioReservation caller = call("local", "caller");
    speak(caller, 1, 360);

    assertThat(call("local", "uploader").resize(60 * SECOND)).isFalse();
    assertThat(evicted).isEmpty();
  }

  @Test
  void audioThatIdleCallsHoldMakesWayForSpeech() {
    for (int i = 0; i < 59; i++) {
      assertThat(call("local", "idle").resize(30 * SECOND)).isTrue();
    }
    assertThat(evicted).isEmpty();

    speak(call("local", "caller"), 1, 120);

    assertThat(evicted).containsOnly("idle").hasSize(4);
    assertThat(share.takenBytes()).isLessThan((256 << 20) / 5);
  }

  @Test
  void theAccountThatHoldsMostPaysForItsOwnFlood() {
    AudioReservation caller = call("lines", "caller");
    speak(caller, 1, 100);

    for (int i = 0; i < 200; i++) {
      call("greedy", "greedy").resize(30 * SECOND);
    }
    speak(caller, 101, 120);

    assertThat(evicted).containsOnly("greedy");
    assertThat(share.takenBytes()).isLessThan((256 << 20) / 5);
  }

  @Test
  void longTurnsThatEndTogetherTakeTurnsAtTheRecogniser() throws Exception {
    AudioReservation first = call("lines", "first");
    AudioReservation second = call("lines", "second");
    speak(first, 1, 120);
    speak(second, 1, 120);
    var waiting = new FutureTask<>(() -> second.awaitRoomForCopies(120 * SECOND));

    try (var _ = first.awaitRoomForCopies(120 * SECOND)) {
      Thread.startVirtualThread(waiting);
      assertThatThrownBy(() -> waiting.get(50, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      first.awaitRoomForCopies(10 * SECOND).close(); // A short one need not wait.
    }

    waiting.get().close();
    first.close();
    second.close();
    assertThat(share.takenBytes()).isZero();
  }
}
