package dev.antiphon.providers.testing.doubao;

import java.util.LinkedHashSet;
import java.util.regex.Pattern;

/// Checks the headers of a request: credentials, resource id and tracing ids.
final class Admission {
  private static final String DIALOGUE_APP_KEY = "PlgvMymc7f3tQnJ6";
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final int REMEMBERED_IDS = 10_000;

  private final Script script;
  private final LinkedHashSet<String> usedIds = new LinkedHashSet<>();

  Admission(Script script) {
    this.script = script;
  }

  void check(Service service, Request request) {
    if (service == Service.TTS) {
      require(request.method().equals("POST"), "the method must be POST");
      require(request.header("Content-Type").startsWith("application/json"), "bad Content-Type");
    } else {
      require(
          request.method().equals("GET") && request.header("Upgrade").equalsIgnoreCase("websocket"),
          "not a WebSocket upgrade");
    }
    checkCredentials(service, request);
    checkResource(service, request.header("X-Api-Resource-Id"));
    boolean framed = service == Service.ASR || service == Service.DIALOGUE;
    checkId(request, "X-Api-Connect-Id", framed);
    checkId(request, "X-Api-Request-Id", framed || service == Service.TTS);
  }

  synchronized void checkFresh(String name, String id) {
    require(UUID.matcher(id).matches(), name + " must be a UUID");
    require(usedIds.add(name + id), name + " was used before");
    while (usedIds.size() > REMEMBERED_IDS) {
      usedIds.removeFirst();
    }
  }

  private void checkId(Request request, String name, boolean required) {
    if ((required || !request.header(name).isEmpty()) && !isResent(request, name)) {
      checkFresh(name, request.header(name));
    }
  }

  /// An HTTP client repeats, unchanged, an upgrade whose connection died before any answer.
  private synchronized boolean isResent(Request request, String name) {
    String key = request.header("Sec-WebSocket-Key");
    return !key.isEmpty() && !usedIds.add(key + name + request.header(name));
  }

  private static void checkCredentials(Service service, Request request) {
    String key = request.header("X-Api-Key");
    String token = request.header("X-Api-Access-Key");
    require(key.isEmpty() || token.isEmpty(), "both credential forms were sent");
    if (token.isEmpty() || service == Service.DUPLEX) {
      Refused.unless(key.equals(DoubaoSimulator.API_KEY), Refusal.BAD_KEY);
      return;
    }
    String appKey = request.header("X-Api-App-Key");
    boolean idInAppId = request.header("X-Api-App-Id").equals(DoubaoSimulator.APP_ID);
    boolean appKnown =
        switch (service) {
          case ASR -> appKey.equals(DoubaoSimulator.APP_ID);
          case DIALOGUE -> idInAppId && appKey.equals(DIALOGUE_APP_KEY);
          default -> idInAppId && (appKey.isEmpty() || appKey.equals(DoubaoSimulator.APP_ID));
        };
    Refused.unless(appKnown && token.equals(DoubaoSimulator.ACCESS_KEY), Refusal.BAD_TOKEN);
  }

  private void checkResource(Service service, String resource) {
    require(service == Service.DUPLEX || !resource.isEmpty(), "X-Api-Resource-Id is missing");
    String offered =
        switch (service) {
          case ASR -> "volc\\.(big|seed)asr\\.sauc\\.(duration|concurrent)";
          case TTS -> "seed-(tts|icl)-(2\\.0|1\\.0(-concurr)?)";
          case AST -> "volc\\.service_type\\.10053";
          case DIALOGUE -> "volc\\.speech\\.dialog";
          case DUPLEX -> "";
        };
    Refused.unless(
        resource.matches(offered) && !script.withheldResources.contains(resource),
        Refusal.NOT_GRANTED);
  }

  private static void require(boolean acceptable, String problem) {
    Refused.unless(acceptable, Refused.BAD_REQUEST, problem);
  }
}
