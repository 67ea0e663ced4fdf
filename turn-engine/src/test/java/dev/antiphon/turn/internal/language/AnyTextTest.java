package dev.antiphon.turn.internal.language;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/// The rules run on the call's thread, so no text may make one throw.
class AnyTextTest {
  private static final String[] PIECES =
      """
      what who where how if when that the a my i you it is do can to for on in like not and or um no \
      yes stop wait need book turn last one two oh double hundred 7 415 3rd b o dot at @ ? . ... ' 's \
      i'm what's number email spell may point first well okay sooo 的 把 个 一 十 是 不 我 你 想 查 了 吗 \
      那 嗯 停 别 从 如果 但是 手机号 后四位 还是 一下 明天 ， ？ ２ ٣ é 𠀀 😀 \uD83D は ー sí जी ؟ [ * as in birth june 年 月"""
          .split(" ", -1);

  @Test
  void noTextMakesARuleThrow() {
    var random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      String user = text(random);
      String assistant = text(random);
      var history = List.of(new TurnContext.Line(TurnSnapshot.Floor.ASSISTANT, assistant, false));
      var boundary = random.nextBoolean() ? InputState.Boundary.PARTIAL : InputState.Boundary.FINAL;
      var state =
          new InputState(1, boundary, TurnSnapshot.State.DUAL, false, random.nextInt(1500), 0, 0);
      assertThatCode(
              () -> {
                PhraseRules.couldBeBackchannel(user, "");
                PhraseRules.couldBeBackchannel(user, "ja");
                PhraseRules.isFarewell(NoiseText.withoutLabels(user), "");
                EchoFilter.remove(user, assistant, false);
                EchoFilter.remove(assistant + " " + user, assistant, false);
                LocalClassifiers.endOfTurn()
                    .classify(new EndOfTurnClassifier.Request(user, history, state));
                LocalClassifiers.interruption()
                    .classify(new InterruptionClassifier.Request(user, assistant, history, state));
              })
          .as("\"%s\" after \"%s\"", user, assistant)
          .doesNotThrowAnyException();
    }
  }

  private static String text(Random random) {
    return random
        .ints(random.nextInt(7), 0, PIECES.length)
        .mapToObj(index -> PIECES[index])
        .collect(Collectors.joining(" "));
  }
}
