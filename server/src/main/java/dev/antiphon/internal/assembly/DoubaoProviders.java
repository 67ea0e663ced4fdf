package dev.antiphon.internal.assembly;

import dev.antiphon.internal.call.stages.service.SpeechService;
import dev.antiphon.internal.settings.DoubaoSettings;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.doubao.DoubaoDialogue;
import dev.antiphon.providers.doubao.DoubaoDuplex;
import dev.antiphon.providers.doubao.DoubaoRecognizer;
import dev.antiphon.providers.doubao.DoubaoSynthesizer;
import dev.antiphon.providers.doubao.DoubaoTranslator;
import java.time.Duration;
import java.util.function.BiFunction;

/// Doubao's adapters, as the settings describe them.
public final class DoubaoProviders {
  /// An early hint for the coordinator. A shorter window is reported to split sentences.
  private static final Duration END_WINDOW = Duration.ofMillis(500);

  private final Settings settings;
  private final DoubaoSettings account;

  DoubaoProviders(Settings settings) {
    this.settings = settings;
    account = new DoubaoSettings(settings);
  }

  public DoubaoRecognizer recognizer() {
    var recognizer =
        new DoubaoRecognizer(client(Setting.ASR.timeout()))
            .withInterimResults()
            .withEndWindow(END_WINDOW);
    recognizer =
        apply(recognizer, Setting.DOUBAO_ASR_RESOURCE_ID, DoubaoRecognizer::withResourceId);
    return apply(recognizer, Setting.ASR_LANGUAGE, DoubaoRecognizer::withLanguage);
  }

  Synthesizer synthesizer() {
    DoubaoClient client = client(Setting.TTS.timeout());
    DoubaoSynthesizer voice =
        settings.synthesis().equals(DoubaoSettings.CLONED_SPEECH)
            ? DoubaoSynthesizer.cloned(client, settings.get(Setting.TTS_VOICE))
            : apply(
                DoubaoSynthesizer.seed(client), Setting.TTS_VOICE, DoubaoSynthesizer::withSpeaker);
    // PCM is what most clients are sent, and costs nothing to decode.
    return apply(voice, Setting.DOUBAO_TTS_RESOURCE_ID, DoubaoSynthesizer::withResourceId)
        .withOutput(AudioFormat.Encoding.PCM);
  }

  /// The service behind a pipeline other than the cascade.
  public SpeechService service() {
    DoubaoClient client = client(Setting.DOUBAO_TIMEOUT);
    return switch (settings.get(Setting.PIPELINE)) {
      case DoubaoSettings.DIALOGUE -> {
        var _ = configure(DoubaoDialogue.text(client)); // A bad setting fails now, not in a call.
        yield DoubaoServices.dialogue(client, this::configure);
      }
      case DoubaoSettings.DUPLEX ->
          DoubaoServices.duplex(
              client,
              duplex ->
                  apply(
                      apply(duplex, Setting.DOUBAO_SPEAKER, DoubaoDuplex::withVoice),
                      Setting.DOUBAO_MODEL,
                      DoubaoDuplex::withModel));
      default -> DoubaoServices.translator(client, this::configure);
    };
  }

  private DoubaoDialogue configure(DoubaoDialogue dialogue) {
    dialogue = apply(dialogue, Setting.DOUBAO_SPEAKER, DoubaoDialogue::withVoice);
    dialogue = apply(dialogue, Setting.DOUBAO_BOT_NAME, DoubaoDialogue::withName);
    return apply(dialogue, Setting.DOUBAO_MODEL, DoubaoDialogue::withModel);
  }

  private DoubaoTranslator configure(DoubaoTranslator translator) {
    try {
      return apply(translator, Setting.DOUBAO_SPEAKER, DoubaoTranslator::withVoice)
          .withLanguages(
              settings.get(Setting.DOUBAO_SOURCE_LANGUAGE),
              settings.get(Setting.DOUBAO_TARGET_LANGUAGE));
    } catch (IllegalArgumentException e) {
      throw new SettingsException(
          "%s and %s: %s"
              .formatted(
                  Setting.DOUBAO_SOURCE_LANGUAGE, Setting.DOUBAO_TARGET_LANGUAGE, e.getMessage()),
          e);
    }
  }

  private DoubaoClient client(Setting<Duration> timeout) {
    return account.client().withTimeout(settings.get(timeout));
  }

  private <T> T apply(T adapter, Setting<String> setting, BiFunction<T, String, T> with) {
    try {
      return settings.find(setting).map(value -> with.apply(adapter, value)).orElse(adapter);
    } catch (IllegalArgumentException e) {
      throw new SettingsException(setting + ": " + e.getMessage(), e);
    }
  }
}
