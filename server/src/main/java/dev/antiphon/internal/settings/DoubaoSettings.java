package dev.antiphon.internal.settings;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.internal.doubao.ErrorKinds;
import java.util.List;

/// Which Doubao services the settings choose, and the account that they need.
public final class DoubaoSettings {
  public static final String DIALOGUE = "doubao-dialogue";
  public static final String DUPLEX = "doubao-duplex";
  public static final String TRANSLATE = "doubao-translate";
  public static final String SPEECH = "doubao";
  public static final String CLONED_SPEECH = "doubao-icl";

  private final Settings settings;

  public DoubaoSettings(Settings settings) {
    this.settings = settings;
  }

  /// The account. An API key wins over the old console's pair.
  public DoubaoClient client() {
    DoubaoClient client =
        settings
            .find(Setting.DOUBAO_API_KEY)
            .map(DoubaoClient::ofApiKey)
            .orElseGet(
                () ->
                    DoubaoClient.ofAppId(
                        settings.get(Setting.DOUBAO_APP_ID),
                        settings.get(Setting.DOUBAO_ACCESS_KEY)));
    return client.withBaseUrl(settings.get(Setting.DOUBAO_BASE_URL).toString());
  }

  /// The settings that hold the credentials in use.
  public List<Setting<?>> credentials() {
    return settings.isSet(Setting.DOUBAO_API_KEY)
        ? List.of(Setting.DOUBAO_API_KEY)
        : List.of(Setting.DOUBAO_APP_ID, Setting.DOUBAO_ACCESS_KEY);
  }

  /// What to do about a speech-to-speech service's failure, or nothing if it may just pass.
  public static String advice(Chunk.Failure failure) {
    return switch (ErrorKinds.of(failure)) {
      case CREDENTIALS ->
          "The credentials were refused. Check %s, or %s and %s."
              .formatted(Setting.DOUBAO_API_KEY, Setting.DOUBAO_APP_ID, Setting.DOUBAO_ACCESS_KEY);
      case RESOURCE ->
          "The account has not enabled the service that %s names.".formatted(Setting.PIPELINE);
      case SPEAKER ->
          "The speaker was refused. Check the session's voice and %s."
              .formatted(Setting.DOUBAO_SPEAKER);
      case MODEL -> "The model was refused. Check %s.".formatted(Setting.DOUBAO_MODEL);
      case QUOTA, RATE_LIMIT -> "The account is over its quota.";
      case REQUEST, EMPTY, PROTOCOL, IDLE, SERVER, CONNECTION, TIMEOUT -> "";
    };
  }

  /// Throws a [SettingsException] if a service that is chosen lacks something.
  void validate() {
    String user = firstUser();
    if (user.isEmpty()) {
      return;
    }
    boolean duplex = settings.get(Setting.PIPELINE).equals(DUPLEX);
    if (duplex && !settings.isSet(Setting.DOUBAO_API_KEY)) {
      throw problem(
          "%s must be set when %s; it takes no app id".formatted(Setting.DOUBAO_API_KEY, user));
    }
    if (!credentials().stream().allMatch(settings::isSet)) {
      throw problem(
          "%s, or %s with %s, must be set when %s"
              .formatted(
                  Setting.DOUBAO_API_KEY, Setting.DOUBAO_APP_ID, Setting.DOUBAO_ACCESS_KEY, user));
    }
    try {
      var _ = client();
    } catch (IllegalArgumentException e) {
      throw problem(Setting.DOUBAO_BASE_URL + ": " + e.getMessage());
    }
    if (settings.isCascade()
        && settings.synthesis().equals(CLONED_SPEECH)
        && !settings.isSet(Setting.TTS_VOICE)) {
      throw problem(
          "%s must name a cloned voice when %s is %s"
              .formatted(Setting.TTS_VOICE, Setting.TTS_PROVIDER, CLONED_SPEECH));
    }
  }

  /// The choice that needs Doubao, as in "X is y", or empty.
  private String firstUser() {
    if (!settings.isCascade()) {
      return settings.choice(Setting.PIPELINE, settings.get(Setting.PIPELINE));
    }
    if (settings.recognition().equals(SPEECH)) {
      return settings.choice(Setting.ASR_PROVIDER, SPEECH);
    }
    return settings.synthesis().startsWith(SPEECH)
        ? settings.choice(Setting.TTS_PROVIDER, settings.synthesis())
        : "";
  }

  private static SettingsException problem(String message) {
    return new SettingsException(List.of(message));
  }
}
