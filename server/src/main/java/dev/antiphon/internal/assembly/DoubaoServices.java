package dev.antiphon.internal.assembly;

import dev.antiphon.internal.call.stages.service.SpeechService;
import dev.antiphon.internal.call.stages.service.SpeechService.Ability;
import dev.antiphon.internal.settings.DoubaoSettings;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.doubao.DoubaoDialogue;
import dev.antiphon.providers.doubao.DoubaoDuplex;
import dev.antiphon.providers.doubao.DoubaoTranslator;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueConfig;
import dev.antiphon.providers.internal.speech.StockVoices;
import java.time.Duration;
import java.util.Set;
import java.util.function.UnaryOperator;

/// Doubao's speech-to-speech adapters, as services that a call can be relayed to.
///
/// Each method takes what applies the server's own choices, such as a speaker or a model. A
/// client's choices go on top.
public final class DoubaoServices {
  private DoubaoServices() {}

  public static SpeechService dialogue(
      DoubaoClient client, UnaryOperator<DoubaoDialogue> configure) {
    return new SpeechService(
        "Doubao Dialogue",
        Set.of(Ability.CONVERSE, Ability.END_WINDOW, Ability.PUSH_TO_TALK, Ability.TEXT_TURNS),
        setup ->
            configure
                .apply(
                    setup.pushToTalk()
                        ? DoubaoDialogue.pushToTalk(client)
                        : DoubaoDialogue.continuous(client))
                .withEndWindow(inDialoguesRange(setup.endWindow()))
                .withInstructions(setup.reply().instructions())
                .withVoice(setup.reply().voice())
                .withSpeed(setup.reply().speed())
                .withDialogId(setup.dialogId())
                .withOutput(setup.output())
                .withUsage(setup.usage()),
        DoubaoSettings::advice);
  }

  private static Duration inDialoguesRange(Duration endWindow) {
    return Duration.ofMillis(
        Math.clamp(
            endWindow.toMillis(),
            DialogueConfig.MIN_END_WINDOW_MILLIS,
            DialogueConfig.MAX_END_WINDOW_MILLIS));
  }

  public static SpeechService duplex(DoubaoClient client, UnaryOperator<DoubaoDuplex> configure) {
    DoubaoDuplex duplex = configure.apply(new DoubaoDuplex(client));
    return new SpeechService(
        "Doubao Duplex",
        Set.of(Ability.CONVERSE, Ability.TOOLS),
        setup ->
            duplex
                .withTools(setup.tools())
                .withInstructions(setup.reply().instructions())
                .withVoice(setup.reply().voice())
                .withSpeed(setup.reply().speed())
                .withDialogId(setup.dialogId())
                .withOutput(setup.output())
                .withUsage(setup.usage()),
        DoubaoSettings::advice);
  }

  public static SpeechService translator(
      DoubaoClient client, UnaryOperator<DoubaoTranslator> configure) {
    DoubaoTranslator translator = configure.apply(new DoubaoTranslator(client));
    return new SpeechService(
        "Doubao translation",
        Set.of(Ability.PUSH_TO_TALK),
        setup -> {
          DoubaoTranslator chosen = translator.withOutput(setup.output()).withUsage(setup.usage());
          String voice = setup.reply().voice();
          chosen = StockVoices.choose(voice, "").isEmpty() ? chosen : chosen.withVoice(voice);
          chosen = setup.reply().spoken() ? chosen : chosen.withTextOnly();
          return setup.pushToTalk() ? chosen.withPushToTalk() : chosen;
        },
        DoubaoSettings::advice);
  }
}
