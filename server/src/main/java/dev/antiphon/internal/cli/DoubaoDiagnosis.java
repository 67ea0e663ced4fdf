package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.cli.dial.SpeechClip;
import dev.antiphon.internal.settings.DoubaoSettings;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.ErrorKinds;
import java.util.List;

/// Says, from a Doubao service's failure, which of its settings is wrong.
final class DoubaoDiagnosis {
  private static final List<String> ASR_RESOURCES =
      List.of(
          "volc.seedasr.sauc.duration",
          "volc.seedasr.sauc.concurrent",
          "volc.bigasr.sauc.duration",
          "volc.bigasr.sauc.concurrent");

  private DoubaoDiagnosis() {}

  static Suspects recognition(Providers providers) {
    return of(
            providers.settings(),
            List.of(Setting.DOUBAO_ASR_RESOURCE_ID),
            List.of(),
            List.of(Setting.ASR_LANGUAGE))
        .with(failure -> kindOf(failure) == Kind.RESOURCE ? grantedRecognition(providers) : "");
  }

  /// Tries each resource id on a moment of silence, and names the first that the account has.
  private static String grantedRecognition(Providers providers) {
    for (String id : ASR_RESOURCES) {
      try {
        Recognizer recognizer = providers.doubao().recognizer().withResourceId(id);
        Trials.transcribe(recognizer, new short[SpeechClip.RATE / 10], providers.stallTimeout());
        return "Check %1$s. The account has another: set %1$s=%2$s."
            .formatted(Setting.DOUBAO_ASR_RESOURCE_ID, id);
      } catch (StreamException e) {
        if (kindOf(e) != Kind.RESOURCE) {
          break;
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        break;
      }
    }
    return "";
  }

  private static Kind kindOf(StreamException failure) {
    return failure instanceof DoubaoException typed
        ? typed.kind()
        : ErrorKinds.of(failure.failure());
  }

  static Suspects synthesis(Settings settings) {
    // A speaker is also refused for belonging to another resource.
    List<Setting<?>> pair = List.of(Setting.TTS_VOICE, Setting.DOUBAO_TTS_RESOURCE_ID);
    return of(settings, List.of(Setting.DOUBAO_TTS_RESOURCE_ID), pair, pair);
  }

  static Suspects pipeline(Settings settings) {
    List<Setting<?>> request =
        settings.get(Setting.PIPELINE).equals(DoubaoSettings.TRANSLATE)
            ? List.of(Setting.DOUBAO_SOURCE_LANGUAGE, Setting.DOUBAO_TARGET_LANGUAGE)
            : List.of(Setting.DOUBAO_MODEL);
    // Each pipeline has one resource id, which the account has enabled or not.
    return of(settings, List.of(Setting.PIPELINE), List.of(Setting.DOUBAO_SPEAKER), request);
  }

  private static Suspects of(
      Settings settings,
      List<Setting<?>> resource,
      List<Setting<?>> speaker,
      List<Setting<?>> request) {
    return failure ->
        switch (kindOf(failure)) {
          case CREDENTIALS, QUOTA, RATE_LIMIT -> new DoubaoSettings(settings).credentials();
          case RESOURCE -> resource;
          case SPEAKER -> speaker.isEmpty() ? request : speaker;
          case MODEL, REQUEST -> request;
          case EMPTY, PROTOCOL, IDLE, SERVER, CONNECTION, TIMEOUT ->
              List.of(Setting.DOUBAO_BASE_URL);
        };
  }
}
