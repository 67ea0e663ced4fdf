package dev.antiphon.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.internal.assembly.TestProviders;
import dev.antiphon.media.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  private Settings read(Map<String, String> flags, Map<String, String> environment, String file)
      throws IOException {
    Path dotEnv = Files.writeString(folder.resolve(".env"), file);
    return TestProviders.of(new SettingSources(flags, environment, dotEnv), warnings::add)
        .settings();
  }

  private Settings file(String text) throws IOException {
    return read(Map.of(), Map.of(), text);
  }

  @Test
  void recordingLowersOnlyTheDefaultLimitOnCalls() throws IOException {
    String recorded = "VOICEAGENT_RECORDING_DIR=" + folder.resolve("sound");
    assertThat(file(recorded).maxCalls()).isEqualTo(Capacity.ofThisJvm(true, true));
    assertThat(file(recorded + "\nVOICEAGENT_MAX_CALLS=900").maxCalls()).isEqualTo(900);
  }

  @Test
  void flagsBeatTheEnvironmentWhichBeatsTheFile() throws IOException {
    Settings settings =
        read(
            Map.of("PORT", "1"),
            Map.of("VOICEAGENT_PORT", "2", "VOICEAGENT_MAX_CALLS", "2"),
            "VOICEAGENT_PORT=3\nVOICEAGENT_MAX_CALLS=3\nVOICEAGENT_MAX_CALL_SECONDS=3");

    assertThat(settings.get(Setting.PORT)).isEqualTo(1);
    assertThat(settings.get(Setting.MAX_CALLS)).isEqualTo(2);
    assertThat(settings.get(Setting.MAX_CALL_LENGTH)).hasSeconds(3);
    assertThat(settings.get(Setting.OUTPUT_LEAD)).hasMillis(200);
    assertThat(warnings).isEmpty();
  }

  @Test
  void anEmptyValueIsUnset() throws IOException {
    Settings settings =
        read(
            Map.of(),
            Map.of("VOICEAGENT_PORT", " ", "VOICEAGENT_MAX_CALLS", ""),
            "VOICEAGENT_LLM_BASE_URL= # later\nVOICEAGENT_MAX_CALLS=7\nVOICEAGENT_API_KEYS=\"\"");

    assertThat(settings.get(Setting.PORT)).isEqualTo(8080);
    assertThat(settings.get(Setting.MAX_CALLS)).isEqualTo(7);
    assertThat(settings.find(Setting.LLM.service().baseUrl())).isEmpty();
    assertThat(settings.find(Setting.API_KEYS)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "VOICEAGENT_TTS_VOICE=a b#c",
        "VOICEAGENT_TTS_VOICE=\u00A0a b#c\u00A0",
        "\uFEFFVOICEAGENT_TTS_VOICE=a b#c\r\n\r\n",
        "# it's a comment\rVOICEAGENT_TTS_VOICE=a b#c\r",
        "  export  VOICEAGENT_TTS_VOICE = a b#c  # the \"usual\" one\n",
        "VOICEAGENT_TTS_VOICE = \"a b#c\" # quoted\n",
        "VOICEAGENT_TTS_VOICE=old\nVOICEAGENT_TTS_VOICE='a b#c'\t\n",
        "OTHER_KEY=\"line one\nline two\"\nVOICEAGENT_TTS_VOICE=a b#c\n",
      })
  void readsAFileAsPeopleSaveIt(String text) throws IOException {
    assertThat(file(text).find(Setting.TTS.voice())).contains("a b#c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\": 1}", "'{\"a\": 1}'", "\"{\\\"a\\\": 1}\""})
  void readsJsonHoweverItIsQuoted(String value) throws IOException {
    assertThat(file("VOICEAGENT_LLM_EXTRA_BODY=" + value).find(Setting.LLM.extraBody()))
        .contains("{\"a\": 1}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sk-secret",
        "VOICEAGENT_LLM_MODEL=“sk-secret”",
        "VOICEAGENT_API_KEYS: sk-secret",
        "export VOICEAGENT_LLM_MODEL=m VOICEAGENT_LLM_API_KEY=sk-secret",
        "VOICEAGENT_API_KEYS=\"sk-secret"
      })
  void namesABadLineByNumberOnly(String line) {
    assertThatThrownBy(() -> file("# keys\r\n\r\n" + line + "\r\n"))
        .hasMessageContaining(".env, line 3")
        .hasMessageNotContaining("sk-secret");
  }

  @Test
  void refusesAFileThatIsNotUtf8OrIsHuge() throws IOException {
    Path wide = Files.writeString(folder.resolve("wide"), "VOICEAGENT_PORT=1", UTF_16);

    assertThatThrownBy(
            () -> TestProviders.of(new SettingSources(Map.of(), Map.of(), wide), warnings::add))
        .hasMessageContaining("save it as UTF-8");
    assertThatThrownBy(() -> file("#".repeat(2 << 20))).hasMessageContaining("larger than 1 MiB");
  }

  @Test
  void ignoresAFolderWithTheFilesName() {
    var sources = new SettingSources(Map.of(), Map.of(), folder);

    assertThat(TestProviders.of(sources, warnings::add).settings().get(Setting.PORT))
        .isEqualTo(8080);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PORT             | http       | a whole number from 0 to 65535; it is 'http'
          MAX_CALLS        | 0          | a whole number from 1 to 100000
          PROFILE          | edge       | must be one of local, cloud; it is 'edge'
          PIPELINE         | relay      | one of cascade, doubao-dialogue, doubao-duplex, doubao-translate
          TTS_PROVIDER     | Nobody     | one of local, doubao, doubao-icl, openai, cartesia, elevenlabs; it is 'Nobody'
          TURN_PAUSE_DELAY_MS | -1      | a whole number from 0 to 3600000
          OPUS_CODEC       | fast       | one of auto, libopus, concentus
          TURN_MANAGER     | clever     | one of coordinator, plain, registered
          TURN_POLICY      | strict     | one of standard, hold
          TURN_RECORDING_DIR | pom.xml/a | a folder that can be made
          ASR_LANGUAGE     | English    | ISO 639-1
          LLM_CALL_CONTROL | maybe      | true or false
          TRANSFER_DESTINATIONS | +18005550123 | NAME=DESTINATION pairs
          TRANSFER_DESTINATIONS | sales=5550123 | with its country code
          TRANSFER_DESTINATIONS | a=+18005550123,a=sip:b | different names
          LLM_BASE_URL     | ollama:1   | http:// or https://
          LLM_BASE_URL     | http://a_b | no _ in its host
          LLM_EXTRA_BODY   | [1]        | a JSON object
          API_KEYS         | ,          | keys separated by commas
          MODEL_DIR        | no/such    | a folder that exists
          VAD_MODEL        | no/such    | a file that exists
          ASR_PROVIDER     | openai     | VOICEAGENT_ASR_BASE_URL must be set
          """)
  void aWrongValueNamesTheSettingAndWhatIsAllowed(String name, String value, String allowed) {
    assertThatThrownBy(() -> file("VOICEAGENT_" + name + "=" + value))
        .isInstanceOf(SettingsException.class)
        .hasMessageContainingAll("VOICEAGENT_" + name, allowed);
  }

  @Test
  void reportsEveryProblemAtOnceWithoutKeys() {
    var environment =
        Map.of(
            "VOICEAGENT_LLM_API_KEY", "Bearer sk-secret",
            "VOICEAGENT_LLM_BASE_URL", "http://me:sk-secret@localhost/v1");

    assertThatThrownBy(() -> read(Map.of("PORT", "-1"), environment, "VOICEAGENT_TTS_FORMAT=flac"))
        .hasMessageContainingAll(
            "VOICEAGENT_PORT must",
            "VOICEAGENT_LLM_API_KEY in the environment",
            "VOICEAGENT_LLM_BASE_URL in the environment",
            "VOICEAGENT_TTS_FORMAT in ")
        .hasMessageNotContaining("sk-secret");
  }

  @ParameterizedTest
  @CsvSource({
    "VOICEAGENT_LLM_URL, VOICEAGENT_LLM_BASE_URL",
    "VOICEAGENT_API_KEY, VOICEAGENT_API_KEYS",
    "voiceagent_port, VOICEAGENT_PORT",
    "LLM_BASE_URL, VOICEAGENT_LLM_BASE_URL"
  })
  void warnsOfAMisspeltName(String typed, String meant) throws IOException {
    file(typed + "=1\nDATABASE_URL=other");

    assertThat(warnings).singleElement().asString().startsWith(typed).endsWith(meant + "?");
  }

  @Test
  void aMisspeltNameInCodeIsAnError() {
    assertThatThrownBy(() -> read(Map.of("MAXCALLS", "1"), Map.of(), ""))
        .hasMessageContaining("Did you mean VOICEAGENT_MAX_CALLS?");
  }

  @Test
  void findsARegisteredTurnManagerByName() {
    assertThat(TestProviders.of(Map.of("TURN_MANAGER", "registered")).turnManager())
        .containsInstanceOf(RegisteredTurns.class);
  }

  @Test
  void warnsOfAKeyWithNoUrl() throws IOException {
    file("VOICEAGENT_LLM_API_KEY=sk-secret");

    assertThat(warnings)
        .containsExactly("VOICEAGENT_LLM_API_KEY has no effect without VOICEAGENT_LLM_BASE_URL");
  }

  @Test
  void listeningBeyondLoopbackNeedsKeys() throws IOException {
    assertThatThrownBy(() -> file("VOICEAGENT_HOST=0.0.0.0"))
        .hasMessageContaining("VOICEAGENT_API_KEYS must be set");
    String keys = "VOICEAGENT_API_KEYS=3f9a1c7e5b82d04f6a93c1e7, b7e90a4321fc4e68a1d795c0,";
    assertThat(file("VOICEAGENT_HOST=0.0.0.0\n" + keys).get(Setting.API_KEYS))
        .containsExactlyInAnyOrder("3f9a1c7e5b82d04f6a93c1e7", "b7e90a4321fc4e68a1d795c0");
  }

  @Test
  void aPublicUrlNeedsKeys() {
    assertThatThrownBy(() -> file("VOICEAGENT_PUBLIC_URL=https://voice.example.com"))
        .hasMessageContaining("VOICEAGENT_API_KEYS must be set with VOICEAGENT_PUBLIC_URL");
  }

  @Test
  void onlyTwilioNeedsThePublicUrlToBeHttps() throws IOException {
    String plain =
        "VOICEAGENT_API_KEYS=3f9a1c7e5b82d04f6a93c1e7\nVOICEAGENT_PUBLIC_URL=http://192.0.2.10:81\n";
    assertThat(file(plain).get(Setting.PUBLIC_URL)).hasScheme("http");
    assertThatThrownBy(() -> file(plain + "TWILIO_AUTH_TOKEN=12345"))
        .hasMessageContainingAll("must begin with https://", "TWILIO_AUTH_TOKEN");
  }

  @Test
  void aBaseUrlChoosesTheProviderUnlessOneIsNamed() {
    String url = "http://127.0.0.1:1/v1";
    var providers =
        TestProviders.of(Map.of("ASR_BASE_URL", url, "TTS_BASE_URL", url, "TTS_PROVIDER", "Local"));

    assertThat(providers.recognizer().name()).isEqualTo("openai");
    assertThat(providers.synthesizer().name()).isEqualTo("local");
  }

  @Test
  void theManualListsEverySettingWithItsDefault() throws IOException {
    Map<String, String> documented =
        Pattern.compile("(?m)^\\| `([A-Z_]+)` \\| (?:`(.*?)`)?")
            .matcher(Files.readString(Prerequisites.root().resolve("docs/operate/settings.md")))
            .results()
            .collect(
                Collectors.toMap(row -> row.group(1), row -> Objects.toString(row.group(2), "")));

    assertThat(documented)
        .isEqualTo(
            file("").all().stream().collect(Collectors.toMap(Setting::name, Setting::byDefault)));
  }

  @Test
  void transferDestinationsNeedTheCascade() {
    assertThatThrownBy(
            () ->
                file(
                    "VOICEAGENT_PIPELINE=doubao-dialogue\nVOICEAGENT_TRANSFER_DESTINATIONS=a=sip:b"))
        .hasMessageContaining(
            "VOICEAGENT_TRANSFER_DESTINATIONS gives a tool to the cascade's model");
  }
}
