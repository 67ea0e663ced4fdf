package dev.antiphon.providers.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.Wav;
import dev.antiphon.providers.internal.http.SharedClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The simulator proves something only if it refuses. JSON here is written with `'` for `"`.
class OpenAiSimulatorTest {
  private final OpenAiSimulator server = new OpenAiSimulator();

  @AfterEach
  void stop() {
    server.close();
  }

  private void assertRefused(HttpRequest.Builder request, String reason) throws Exception {
    var response = SharedClient.get().send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(server.violations()).singleElement().asString().contains(reason);
  }

  private HttpRequest.Builder post(String path, String type, String body) {
    return SharedClient.request(URI.create(server.baseUrl()).resolve(path))
        .header("Content-Type", type)
        .POST(HttpRequest.BodyPublishers.ofString(body, ISO_8859_1));
  }

  private HttpRequest.Builder json(String path, String body) {
    return post(path, "application/json", body.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ,{'role':'user','content':'b'}]                        | cannot follow
          ,{'role':'system','content':'b'}]                      | cannot follow
          ,{'role':'assistant','content':''}]                    | is empty
          ,{'role':'assistant','content':'b'}]                   | last message
          ,{'role':'assistant','content':'b'},{'role':'tool'}]   | has no call
          ],'tools':[{'type':'function','function':{'name':'a b'}}] | tool name
          ],'tool_choice':'required'                             | needs tools
          ],'model':''                                           | model
          ,{'role':'assistant','tool_calls':[{'id':'1','type':'function','function':{'name':'f','arguments':''}}]}] | has no result
          """)
  void refusesABadChat(String rest, String reason) throws Exception {
    String start = "{'model':'m','stream':true,'messages':[{'role':'user','content':'a'}";
    assertRefused(json(OpenAiSimulator.CHAT, start + rest + "}"), reason);
  }

  @ParameterizedTest
  @CsvSource({"?, 3, nothing to say", "a, 4097, 4096"})
  void refusesBadSpeech(String unit, int count, String reason) throws Exception {
    assertRefused(
        json(OpenAiSimulator.SPEECH, "{'model':'m','input':'" + unit.repeat(count) + "'}"), reason);
  }

  @Test
  void refusesAShortUpload() throws Exception {
    String wav = new String(Wav.encode(new short[1599], 1599, 16_000), ISO_8859_1);
    String form =
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.wav\"\r\n\r\n";
    assertRefused(
        post(
            OpenAiSimulator.TRANSCRIPTION,
            "multipart/form-data; boundary=b",
            form + wav + "\r\n--b--"),
        "0.1 seconds");
  }

  @Test
  void refusesAnUpgradeToHttp2() throws Exception {
    assertRefused(json(OpenAiSimulator.CHAT, "{}").version(HttpClient.Version.HTTP_2), "upgrade");
  }
}
