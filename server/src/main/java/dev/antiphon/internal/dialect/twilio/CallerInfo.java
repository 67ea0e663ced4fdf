package dev.antiphon.internal.dialect.twilio;

import dev.antiphon.internal.call.CallMetadata;
import java.util.LinkedHashMap;
import java.util.Map;

/// Who is calling. The webhook learns it, and the stream's parameters carry it to `start`.
///
/// @param extras the other parameters, which the token does not sign
record CallerInfo(String callSid, String from, String to, Map<String, String> extras) {
  static final String TOKEN = CallMetadata.RESERVED_PREFIX + "token";

  private static final int MAX_EXTRAS = 16;

  /// Twilio's limit on a name and its value together.
  private static final int MAX_PARAMETER_CHARACTERS = 499;

  /// Parameters with reserved names do not become extras.
  static CallerInfo ofStream(String callSid, Map<String, String> parameters) throws BadRequest {
    var extras = new LinkedHashMap<>(parameters);
    extras.keySet().removeIf(CallMetadata::isReserved);
    String from = parameters.getOrDefault(CallMetadata.FROM, "");
    String to = parameters.getOrDefault(CallMetadata.TO, "");
    return new CallerInfo(callSid, from, to, extras).checked();
  }

  CallerInfo checked() throws BadRequest {
    if (callSid.isEmpty() || callSid.length() > MAX_PARAMETER_CHARACTERS) {
      throw new BadRequest("The call has no usable CallSid.");
    }
    if (extras.size() > MAX_EXTRAS) {
      throw new BadRequest("A stream takes at most " + MAX_EXTRAS + " parameters of your own.");
    }
    if (extras.keySet().stream().anyMatch(key -> key.isEmpty() || CallMetadata.isReserved(key))) {
      throw new BadRequest(
          "A parameter needs a name that does not begin with '%s'."
              .formatted(CallMetadata.RESERVED_PREFIX));
    }
    for (Map.Entry<String, String> pair : parameters().entrySet()) {
      if (pair.getKey().length() + pair.getValue().length() > MAX_PARAMETER_CHARACTERS) {
        throw new BadRequest("A parameter's name and value must stay below 500 characters.");
      }
    }
    return this;
  }

  /// The text that the stream's token signs.
  String subject() {
    return callSid.length() + ":" + callSid + from.length() + ":" + from + to;
  }

  Map<String, String> parameters() {
    var parameters = new LinkedHashMap<>(extras);
    parameters.put(CallMetadata.FROM, from);
    parameters.put(CallMetadata.TO, to);
    return parameters;
  }

  Map<String, String> metadata(boolean verified) {
    Map<String, String> metadata = parameters();
    metadata.put(CallMetadata.CALL_SID, callSid);
    metadata.put(CallMetadata.VERIFIED, String.valueOf(verified));
    return metadata;
  }
}
