package dev.antiphon.internal.assembly;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Proxies;
import dev.antiphon.providers.internal.openai.ModelList;
import dev.antiphon.providers.openai.OpenAiEndpoint;
import java.util.List;
import java.util.stream.Collectors;

/// Turns a service's settings into its endpoint.
final class Endpoints {
  private static final System.Logger LOG = System.getLogger(Endpoints.class.getName());

  /// The protocol demands a name, which a server with no choice of models ignores.
  private static final String ANY_MODEL = "default";

  private static final int MODELS_SHOWN = 10;

  private Endpoints() {}

  static OpenAiEndpoint of(Setting.Service service, Settings settings) {
    try {
      Proxies.ofProcess().authorization(settings.get(service.baseUrl()));
    } catch (StreamException unusableProxy) {
      throw new SettingsException(List.of(String.valueOf(unusableProxy.getMessage())));
    }
    String model = settings.find(service.model()).orElseGet(() -> onlyModel(service, settings));
    return OpenAiEndpoint.of(settings.get(service.baseUrl()).toString(), model)
        .withApiKey(settings.find(service.apiKey()).orElse(""))
        .withTimeout(settings.get(service.timeout()));
  }

  private static String onlyModel(Setting.Service service, Settings settings) {
    List<String> listed =
        ModelList.of(
            settings.get(service.baseUrl()),
            settings.find(service.apiKey()),
            settings.get(service.timeout()));
    if (listed.size() > 1) {
      String some = listed.stream().limit(MODELS_SHOWN).collect(Collectors.joining(", "));
      throw new SettingsException(
          List.of(
              "%s must be set, since the server lists %d models, such as %s"
                  .formatted(service.model(), listed.size(), some)));
    }
    if (listed.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "%s is unset and the server listed no models, so requests ask for '%s'"
              .formatted(service.model(), ANY_MODEL));
      return ANY_MODEL;
    }
    return listed.getFirst();
  }
}
