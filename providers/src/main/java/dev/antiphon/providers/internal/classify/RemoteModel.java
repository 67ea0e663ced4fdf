package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.http.BaseUrls;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiEndpoint;
import dev.antiphon.providers.internal.openai.Quirks;
import java.net.URI;

/// A model that answers turn questions: where it is, and how it is asked. Any thread may use it. An
/// empty key sends none.
public final class RemoteModel {
  final ClassifierProtocol protocol;
  final ApiEndpoint endpoint;
  final String name;
  private final String provider;

  private RemoteModel(
      String provider, ClassifierProtocol protocol, URI baseUrl, String key, String name) {
    this.provider = provider;
    this.protocol = protocol;
    this.name = name;
    String label = provider + ":" + name + " at " + BaseUrls.shown(baseUrl);
    endpoint =
        new ApiEndpoint(label, BaseUrls.resolve(baseUrl, protocol.path()), key, new Quirks());
  }

  public static RemoteModel qwenTurbo(URI baseUrl, String key, String model) {
    return new RemoteModel("qwen-turbo", ChatProtocol.jsonMode(), baseUrl, key, model);
  }

  public static RemoteModel bailian(URI baseUrl, String key, String model) {
    return new RemoteModel("bailian", new SystemOne(), baseUrl, key, model);
  }

  public static RemoteModel jev(URI baseUrl, String key, String model) {
    return new RemoteModel("jev", new SystemOne(), baseUrl, key, model);
  }

  /// Any Chat Completions service.
  ///
  /// @param extraBody a JSON object of fields to set in each request; a null removes its field
  public static RemoteModel llm(
      URI baseUrl, String key, String model, boolean disableThinking, String extraBody) {
    JsonNode extra = Json.parse(extraBody);
    return new RemoteModel(
        "llm", ChatProtocol.streamed(disableThinking, extra), baseUrl, key, model);
  }

  @Override
  public String toString() {
    return endpoint.label();
  }

  /// What a result names as its source.
  String source(String answeringModel) {
    return provider + ":" + endpoint.quote(answeringModel);
  }
}
