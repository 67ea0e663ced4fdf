package dev.antiphon.providers.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.http.SharedClient;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifierSimulatorTest {
  private static final String QUESTION =
      "'questions':{'q':{'type':'choice','instructions':'Pick','criteria':{'a':null}}}";

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          JEV        | 200 | 'state':'x',QUESTION
          JEV        | 400 | 'state':'x',QUESTION,'user':'u'
          JEV        | 422 | QUESTION
          JEV        | 422 | 'state':'x','questions':{'q':{'type':'choice','criteria':{'a':null}}}
          JEV        | 400 | 'state':'x','questions':{'q':{'type':'pick'}}
          BAILIAN    | 200 | 'state':'x','questions':{'q':{'type':'choice','criteria':{'a':null}}}
          BAILIAN    | 400 | 'state':'x','questions':{}
          QWEN_TURBO | 200 | 'messages':[{'role':'user','content':'Json'}],JSON_MODE
          QWEN_TURBO | 400 | 'messages':[{'role':'user','content':'Hi'}],JSON_MODE
          QWEN_TURBO | 400 | 'messages':[{'role':'user','content':'Hi'}],'enable_thinking':true
          LLM        | 400 | 'messages':[{'role':'user','content':''}]
          LLM        | 400 | 'messages':[{'role':'user','content':'Hi','truncated':false}]
          """)
  void refusesWhatTheServiceRefuses(Service service, int status, String fields) throws Exception {
    String body =
        ("{'model':'" + service.defaultModel + "'," + fields + "}")
            .replace("QUESTION", QUESTION)
            .replace("JSON_MODE", "'response_format':{'type':'json_object'}")
            .replace('\'', '"');
    try (var simulator = new ClassifierSimulator(service)) {
      String path = service.isSystemOne() ? "/systemone" : "/chat/completions";
      HttpRequest request =
          SharedClient.request(URI.create(simulator.baseUrl() + path))
              .header("Authorization", "Bearer " + ClassifierSimulator.KEY)
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build();
      assertThat(
              SharedClient.get().send(request, HttpResponse.BodyHandlers.ofString()).statusCode())
          .isEqualTo(status);
    }
  }
}
