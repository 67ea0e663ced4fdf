package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.assembly.CustomParts;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.Vendors;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.internal.settings.SettingTable;
import dev.antiphon.internal.settings.SettingType;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.internal.settings.StageSettings;
import dev.antiphon.internal.settings.StageSettings.Recognition;
import dev.antiphon.internal.settings.StageSettings.Service;
import dev.antiphon.internal.vendor.Catalog;
import dev.antiphon.internal.vendor.Diagnosis;
import dev.antiphon.internal.vendor.Provider;
import dev.antiphon.internal.vendor.Vendor;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.ScriptedSpeech;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A vendor that the server has never heard of needs only its descriptor and a place in the list.
class NewVendorTest {
  /// Hears the name of its model, if it is given the right key.
  private static final class Acme implements Vendor {
    static final SettingTable TABLE = new SettingTable();
    static final Setting<String> KEY = TABLE.unprefixed("ACME_API_KEY", SettingType.key());
    static final Setting<Integer> BEAMS = TABLE.of("ACME_BEAMS", SettingType.number(1, 8), "2");

    boolean closed;

    @Override
    public void register(Catalog catalog) {
      catalog.settings.add(TABLE);
      catalog.recognizers.put("acme", Acme::recognizer);
    }

    static Provider<Recognizer> recognizer(Settings settings, Recognition stage) {
      if (!settings.isSet(KEY)) {
        throw new SettingsException(
            KEY + " must be set when " + settings.reasonFor(stage.provider()));
      }
      Service given = stage.service();
      var service = new Service(given.baseUrl(), given.model(), KEY, given.timeout());
      String model = settings.find(service.model()).orElse("acme-1");
      Supplier<Recognizer> adapter =
          () -> {
            if (!settings.get(KEY).equals("right")) {
              throw Failure.of(Failure.Kind.UNAUTHORIZED, "E17", "Acme says no").toException();
            }
            return ScriptedSpeech.hearing(model);
          };
      return new Provider<>("acme", () -> "Acme, " + settings.get(BEAMS) + " beams", adapter)
          .at(new Diagnosis(service, model, Map.of(), null))
          .triedAtStartupIf(() -> true);
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  @AutoClose private final OpenAiSimulator voice = new OpenAiSimulator();
  private final Acme acme = new Acme();
  private final List<Vendor> vendors =
      Stream.concat(Vendors.all().stream(), Stream.of(acme)).toList();
  private final Map<String, String> settings = Simulated.settings(voice, "TTS");

  NewVendorTest() {
    settings.put("VOICEAGENT_ASR_PROVIDER", "acme");
    settings.put("ACME_API_KEY", "right");
  }

  private Run run(Object... args) {
    return Run.withVendors(vendors, settings, args);
  }

  @Test
  void checkTriesItWithItsOwnSettingsAndItsStages() {
    settings.put("VOICEAGENT_ACME_BEAMS", "5");
    settings.put("VOICEAGENT_ASR_MODEL", "acme-2");

    Run run = run("check").succeeded();

    assertThat(run.out()).containsPattern("ok +Recognition +heard \"acme-2\" .*Acme, 5 beams");
    assertThat(run.err()).isEmpty();
    assertThat(acme.closed).isTrue();
  }

  @Test
  void itServesACall() throws IOException {
    Run run = run("call", ScriptedSpeech.hello(), "--json").succeeded();

    assertThat(run.each("transcript")).containsExactly("acme-1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ACME_API_KEY            | '' | ACME_API_KEY must be set when VOICEAGENT_ASR_PROVIDER is acme
          VOICEAGENT_ACME_BEAMS   | 9  | VOICEAGENT_ACME_BEAMS in the environment must be a whole number from 1 to 8
          VOICEAGENT_ACME_BEAM    | 1  | Did you mean VOICEAGENT_ACME_BEAMS?
          VOICEAGENT_ASR_PROVIDER | x  | must be one of local, doubao, openai, deepgram, acme
          """)
  void itsSettingsAreValidatedWithTheRest(String name, String value, String problem) {
    settings.put(name, value);

    assertThat(run("check").err()).contains(problem);
  }

  @Test
  void checkAndStartUpNameTheSettingBehindItsFailure() throws InterruptedException {
    settings.put("ACME_API_KEY", "wrong");

    assertThat(run("check").out())
        .containsPattern("FAILED +Recognition +Acme says no\\s+Check ACME_API_KEY.");
    try (var log = new CapturedLog("dev.antiphon.internal.cli");
        var providers =
            new Providers(SettingSources.of(settings), vendors, CustomParts.NONE, _ -> {});
        Scope check = StartupCheck.run(providers)) {
      assertThat(check.awaitEnd(Duration.ofSeconds(30))).isTrue();
      assertThat(log.lines)
          .contains("Recognition failed at start-up: Acme says no Check ACME_API_KEY.");
    }
  }

  @Test
  void aBuiltInVendorTakesASecondSetOfAStagesSettings() {
    var table = new SettingTable();
    Recognition second = StageSettings.recognition(table, "OTHER_ASR");
    var given = Map.of("OTHER_ASR_BASE_URL", "http://127.0.0.1:1/v1", "OTHER_ASR_MODEL", "m");
    var catalog = new Catalog();
    vendors.forEach(vendor -> vendor.register(catalog));

    Provider<Recognizer> provider =
        catalog
            .recognizers
            .get("openai")
            .provider(new Settings(SettingSources.of(given), List.of(table), _ -> {}), second);

    assertThat(provider.describe()).isEqualTo("m at http://127.0.0.1:1/v1");
    assertThat(provider.advice(Failure.of(Failure.Kind.UNAUTHORIZED, "", "")))
        .isEqualTo("Check VOICEAGENT_OTHER_ASR_API_KEY.");
  }
}
