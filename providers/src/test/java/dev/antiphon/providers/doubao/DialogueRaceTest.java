package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.cancel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Background;
import java.util.ArrayList;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Push-to-talk presses and cancels land at every stage of the last turn, while sessions die.
class DialogueRaceTest extends RealtimeFixture {
  private static final int TURNS = 12;

  @Test
  void everyTurnGetsOneResponseAndEveryCallStillAnswers() throws Exception {
    var calls = Stream.generate(() -> start(DoubaoDialogue.pushToTalk(client))).limit(8).toList();
    var callers = new ArrayList<Background<Integer>>();
    for (RealtimeCall call : calls) {
      var random = new Random(callers.size());
      callers.add(new Background<>(true, () -> hammer(call, random)));
    }

    for (Background<Integer> caller : callers) {
      assertThat(caller.result()).isEqualTo(TURNS);
    }

    for (RealtimeCall call : calls) {
      // A turn that starts before the last loss is noticed is void, so there may be two.
      if (!isAnswered(call)) {
        assertThat(isAnswered(call)).isTrue();
      }
      assertThat(call.finish()).isEqualTo("EOF");
    }
  }

  private int hammer(RealtimeCall call, Random random) throws InterruptedException {
    for (int turn = 1; turn <= TURNS; turn++) {
      call.turn("t" + turn, 5);
      if (random.nextInt(3) == 0) {
        call.send(cancel(""));
      } else if (random.nextInt(6) == 0) {
        doubao.killOne(random);
      }
      while (call.responses() < turn && (turn == TURNS || random.nextInt(30) > 0)) {
        call.until("");
      }
    }
    return call.responses();
  }

  private static boolean isAnswered(RealtimeCall call) throws InterruptedException {
    int response = call.responses() + 1;
    call.turn("t" + response, 5);
    String chunk;
    do {
      chunk = call.until("");
    } while (!chunk.matches("R" + response + " <?route>.*"));
    return chunk.endsWith(" route>");
  }
}
