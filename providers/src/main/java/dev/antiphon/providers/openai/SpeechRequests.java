package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiEndpoint;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// Speaks each segment with one request to `/audio/speech`.
///
/// @param format what a WAV file is converted to, and what bare samples are taken to be
record SpeechRequests(
    OpenAiEndpoint endpoint, AudioFormat format, boolean asksForPcm, String voice, double speed)
    implements SynthesisSession {
  private static final int MAX_BYTES = 64 << 20;
  private static final int MIN_CHARS_TO_HALVE = 100;
  private static final Pattern INPUT_TOO_LONG =
      Pattern.compile("(?i)too long|(?:input|text).{0,60}\\d characters");

  @Override
  public void speak(String segment, Scope scope, SynthesisSession.AudioOut out)
      throws InterruptedException {
    ObjectNode body =
        Json.object()
            .put("model", endpoint.model)
            .put("input", segment)
            .put("voice", voice)
            .put("response_format", asksForPcm ? "pcm" : "wav");
    if (speed != 1) {
      body.put("speed", speed);
    }
    try (var request = endpoint.request("/audio/speech", MAX_BYTES)) {
      scope.own(request);
      request.post(body, Map.of());
      var answer = new SpeechResponseReader(request, format, out);
      if (asksForPcm) {
        answer.readPcm();
      } else {
        answer.readAtStatedRate(Json.text(body, "response_format"));
      }
    } catch (ApiEndpoint.Refusal refusal) {
      if (segment.length() < MIN_CHARS_TO_HALVE || !INPUT_TOO_LONG.matcher(refusal.body).find()) {
        throw refusal;
      }
      for (String half : halves(segment)) {
        speak(half, scope, out);
      }
    }
  }

  /// For a server with a lower limit than ours, such as Groq. It cuts between words if it can.
  private static List<String> halves(String segment) {
    int middle = segment.offsetByCodePoints(0, segment.codePointCount(0, segment.length()) / 2);
    int space = segment.lastIndexOf(' ', middle);
    int cut = space > middle / 2 ? space : middle;
    return List.of(segment.substring(0, cut).strip(), segment.substring(cut).strip());
  }
}
