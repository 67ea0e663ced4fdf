package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.call.core.SlowToolAck;
import dev.antiphon.internal.call.stages.CascadeStages;
import dev.antiphon.internal.call.stages.Cascades;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.doubao.DoubaoRecognizer;
import dev.antiphon.providers.doubao.DoubaoSynthesizer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.testing.LoudnessModel;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class RecognizerLanguageTest implements TurnManagerProvider {
  private final List<Boolean> toldThatItStreams = new CopyOnWriteArrayList<>();

  @Override
  public String name() {
    return "watching";
  }

  @Override
  public TurnManager open(TurnContext context) {
    toldThatItStreams.add(context.transcriptsStream());
    return TurnManagerProvider.plain().open(context);
  }

  @Test
  void theTurnManagerLearnsWhenALanguageChangesWhetherTextStreams() throws Exception {
    var semantic = new TurnDetection.Semantic(0, true, true);
    Agent mute = (_, _) -> {};
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    try (var doubao = new DoubaoSimulator()) {
      var client = DoubaoClient.ofApiKey(DoubaoSimulator.API_KEY).withBaseUrl(doubao.baseUrl());
      var stages =
          new CascadeStages(
              LoudnessModel::new,
              new DoubaoRecognizer(client),
              DoubaoSynthesizer.seed(client),
              _ -> mute,
              _ -> mute,
              this,
              Duration.ofMinutes(1),
              SlowToolAck.OFF);
      try (var cascades = new Cascades(stages);
          var calls = new Calls(limits, OpusCodec.best(), cascades);
          var caller = new TestCaller(calls, Map.of(), semantic, TestCaller.SPOKEN)) {
        for (String language : List.of("en", "ja", "de", "zh")) {
          AudioFormat format = AudioFormat.pcm(TestCaller.RATE);
          caller.submit(
              new Command.Configure(
                  new CallOptions(format, language, semantic, TestCaller.SPOKEN)));
        }
        caller.settle();

        assertThat(toldThatItStreams).containsExactly(true, false, true);
      }
    }
  }
}
