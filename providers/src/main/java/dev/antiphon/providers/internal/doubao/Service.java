package dev.antiphon.providers.internal.doubao;

import java.util.LinkedHashMap;
import java.util.Map;

/// Each service's path, and its own spelling of the credentials.
public enum Service {
  ASR("ASR", "/api/v3/sauc/bigmodel_async"),
  ASR_ANY_LANGUAGE("ASR", "/api/v3/sauc/bigmodel_nostream"),
  TTS("TTS", "/api/v3/tts/unidirectional"),
  AST("AST", "/api/v4/ast/v2/translate"),
  DIALOGUE("Dialogue", "/api/v3/realtime/dialogue"),
  DUPLEX("Duplex", "/api/v3/duplex/realtime/dialogue");

  /// No secret: the vendor publishes it, and it is the same for every account.
  private static final String DIALOGUE_APP_KEY = "PlgvMymc7f3tQnJ6";

  final String title;
  final String path;

  Service(String title, String path) {
    this.title = title;
    this.path = path;
  }

  /// The headers of one request or connection.
  ///
  /// @param resourceId ignored by [#DUPLEX], which has none
  /// @param id a new UUID, by which the vendor can trace it
  public Map<String, String> headers(DoubaoAccount account, String resourceId, String id) {
    var headers = new LinkedHashMap<String, String>();
    if (account.apiKey().isEmpty()) {
      headers.put("X-Api-Access-Key", account.accessKey());
      if (this != ASR && this != ASR_ANY_LANGUAGE) {
        headers.put("X-Api-App-Id", account.appId());
      }
      headers.put("X-Api-App-Key", this == DIALOGUE ? DIALOGUE_APP_KEY : account.appId());
    } else {
      headers.put("X-Api-Key", account.apiKey());
    }
    if (this != DUPLEX) {
      headers.put("X-Api-Resource-Id", resourceId);
      headers.put("X-Api-Request-Id", id);
    }
    if (this != TTS) {
      headers.put("X-Api-Connect-Id", id);
    }
    return headers;
  }
}
