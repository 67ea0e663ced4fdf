package dev.antiphon.internal.settings;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnManagerProvider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Consumer;

/// The value of every setting. Immutable.
public final class Settings {
  private record Written(String text, String where) {}

  private final Map<String, Written> written = new HashMap<>();
  private final Map<Setting<?>, Object> values = new HashMap<>();
  private final List<String> problems = new ArrayList<>();
  private final Map<Setting<?>, String> wrong = new LinkedHashMap<>();

  /// Reads and validates everything, telling `warnings` of names that have no effect.
  ///
  /// @throws SettingsException with every problem that was found
  public static Settings read(Sources sources, Consumer<String> warnings) {
    var settings = new Settings(sources, warnings);
    settings.validate(warnings);
    return settings.unlessWrong();
  }

  /// For a command that uses few settings: a wrong value is an error only once it is asked for.
  public static Settings readLazily(Sources sources, Consumer<String> warnings) {
    return new Settings(sources, warnings).unlessWrong();
  }

  private Settings unlessWrong() {
    if (!problems.isEmpty()) {
      throw new SettingsException(problems.stream().distinct().toList());
    }
    return this;
  }

  private Settings(Sources sources, Consumer<String> warnings) {
    Path file = sources.file();
    if (file != null) {
      Map<String, String> entries = DotEnv.read(file, problems);
      warnOfMissingPrefixes(entries.keySet(), file, warnings);
      collect(entries, " in " + file, warnings);
    }
    collect(sources.environment(), " in the environment", warnings);
    var given = new LinkedHashMap<String, String>();
    sources.given().forEach((name, value) -> given.put(fullName(name), value));
    collect(given, "", problems::add);

    Setting.all().forEach(this::parse);
  }

  private void validate(Consumer<String> warnings) {
    wrong.keySet().stream().filter(s -> !s.isVendors()).map(wrong::get).forEach(problems::add);
    check(this::requireKeysBeyondLoopback);
    check(() -> Guessable.refuseBeyondLoopback(this));
    requireWith(Setting.TLS_CERT_FILE, Setting.TLS_KEY_FILE);
    requireWith(Setting.TLS_KEY_FILE, Setting.TLS_CERT_FILE);
    check(this::requireKeysBehindPublicUrl);
    check(this::requireHttpsForTwilio);
    check(new DoubaoSettings(this)::validate);
    if (wrong.containsKey(Setting.PIPELINE) || isCascade()) {
      validateCascade(warnings);
    }
  }

  private void validateCascade(Consumer<String> warnings) {
    check(this::turnManager);
    check(() -> checkService(Setting.ASR, Setting.ASR_PROVIDER, warnings));
    check(() -> checkService(Setting.TTS, Setting.TTS_PROVIDER, warnings));
    var classifiers = new ClassifierSettings(this);
    check(classifiers::endOfTurn);
    check(classifiers::interruption);
    check(
        () -> {
          classifiers.warnOfOneModelForTwo(warnings);
          if (!classifiers.useLlm()) {
            warnIfUnused(Setting.LLM, warnings);
          }
        });
  }

  private void check(Runnable rule) {
    try {
      rule.run();
    } catch (SettingsException e) {
      problems.add(e.getMessage());
    }
  }

  /// The value of a setting that has a default.
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow();
  }

  /// The value of a setting, if it has one.
  ///
  /// @throws SettingsException if the value is wrong
  @SuppressWarnings("unchecked") // Only the setting's own parser fills its entry.
  public <T> Optional<T> find(Setting<T> setting) {
    String problem = wrong.get(setting);
    if (problem != null) {
      throw new SettingsException(List.of(problem));
    }
    return Optional.ofNullable((T) values.get(setting));
  }

  /// How many calls may be open at once.
  public int maxCalls() {
    return find(Setting.MAX_CALLS).orElseGet(Capacity::ofThisJvm);
  }

  /// Whether calls go through separate stages, and not to a speech-to-speech service.
  public boolean isCascade() {
    return get(Setting.PIPELINE).equals(Setting.PIPELINE.fallback());
  }

  /// The provider of recognition.
  public String recognition() {
    return provider(Setting.ASR_PROVIDER, Setting.ASR);
  }

  /// The provider of synthesis.
  public String synthesis() {
    return provider(Setting.TTS_PROVIDER, Setting.TTS);
  }

  /// A base URL with no provider named means `openai`; with neither, the profile decides.
  private String provider(Setting<String> choice, Setting.Service service) {
    String byProfile = isCloud() ? DoubaoSettings.SPEECH : "local";
    return find(choice).orElse(isSet(service.baseUrl()) ? "openai" : byProfile);
  }

  private boolean isCloud() {
    return "cloud".equals(values.get(Setting.PROFILE));
  }

  /// Says what made this choice, as in "X is y": the setting itself, or else the profile.
  String choice(Setting<String> setting, String value) {
    return isSet(setting) ? setting + " is " + value : Setting.PROFILE + " is cloud";
  }

  /// The chosen turn manager, or empty for the coordinator, which other settings describe.
  public Optional<TurnManagerProvider> turnManager() {
    var known = new LinkedHashMap<String, Optional<TurnManagerProvider>>();
    known.put(Setting.TURN_MANAGER.fallback(), Optional.empty());
    Consumer<TurnManagerProvider> add =
        found -> known.putIfAbsent(found.name().toLowerCase(Locale.ROOT), Optional.of(found));
    add.accept(TurnManagerProvider.plain());
    try {
      ServiceLoader.load(TurnManagerProvider.class).forEach(add);
    } catch (ServiceConfigurationError e) {
      throw new SettingsException(
          "A provider for " + Setting.TURN_MANAGER + " did not load: " + e.getMessage(), e);
    }
    var chosen = known.get(get(Setting.TURN_MANAGER).toLowerCase(Locale.ROOT));
    if (chosen == null) {
      String allowed = Kind.oneOf(known.keySet().toArray(String[]::new)).allowed();
      throw new SettingsException(List.of(refusal(Setting.TURN_MANAGER, allowed)));
    }
    return chosen;
  }

  /// The name as the environment spells it.
  public static String fullName(String name) {
    return Setting.exists(name) || name.startsWith(Setting.PREFIX) ? name : Setting.PREFIX + name;
  }

  /// Whether the user gave it a value.
  public boolean isSet(Setting<?> setting) {
    return written.containsKey(setting.name());
  }

  private void collect(Map<String, String> entries, String where, Consumer<String> unknown) {
    entries.forEach(
        (name, value) -> {
          if (Setting.exists(name)) {
            if (!value.isBlank()) {
              written.put(name, new Written(value.strip(), where));
            }
          } else if (name.toUpperCase(Locale.ROOT).startsWith(Setting.PREFIX)) {
            unknown.accept(notASetting(name + where, Spelling.nearestSetting(name)));
          }
        });
  }

  private static void warnOfMissingPrefixes(Set<String> names, Path file, Consumer<String> out) {
    for (String name : names) {
      if (!name.equals(fullName(name))
          && Setting.exists(fullName(name))
          && !names.contains(fullName(name))) {
        out.accept(notASetting(name + " in " + file, fullName(name)));
      }
    }
  }

  private static String notASetting(String what, String nearest) {
    return what + " is not a setting. Did you mean " + nearest + "?";
  }

  private void parse(Setting<?> setting) {
    String text = written.getOrDefault(setting.name(), new Written(fallback(setting), "")).text();
    try {
      if (!text.isEmpty()) {
        values.put(setting, setting.kind().parser().apply(text));
      }
    } catch (IllegalArgumentException _) {
      wrong.put(setting, refusal(setting, setting.kind().allowed()));
    }
  }

  private String fallback(Setting<?> setting) {
    boolean classifier =
        setting.equals(Setting.EOT_PROVIDER) || setting.equals(Setting.INTERRUPTION_PROVIDER);
    return classifier && isCloud() ? "qwen-turbo" : setting.fallback();
  }

  private String refusal(Setting<?> setting, String allowed) {
    Written value = requireNonNull(written.get(setting.name()));
    // After an unclosed quote, the value runs on over lines that may hold keys.
    boolean hidden = setting.kind().mayHoldKey() || value.text().contains("\n");
    String quoted = hidden ? "" : "; it is '" + value.text() + "'";
    return setting + value.where() + " must be " + allowed + quoted;
  }

  private void requireKeysBeyondLoopback() {
    find(Setting.HOST)
        .filter(host -> !host.isLoopbackAddress() && !isSet(Setting.API_KEYS))
        .ifPresent(
            host ->
                problems.add(
                    "%s must be set to listen on %s, which is not loopback"
                        .formatted(Setting.API_KEYS, host.getHostAddress())));
  }

  private void requireWith(Setting<?> given, Setting<?> needed) {
    if (isSet(given) && !isSet(needed)) {
      problems.add(needed + " must be set when " + given + " is");
    }
  }

  private void requireKeysBehindPublicUrl() {
    if (isSet(Setting.PUBLIC_URL) && !isSet(Setting.API_KEYS)) {
      problems.add(
          "%s must be set with %s, or anyone who reaches that address could call /v1/realtime"
              .formatted(Setting.API_KEYS, Setting.PUBLIC_URL));
    }
  }

  private void requireHttpsForTwilio() {
    if (isSet(Setting.TWILIO_AUTH_TOKEN)
        && find(Setting.PUBLIC_URL)
            .filter(u -> "http".equalsIgnoreCase(u.getScheme()))
            .isPresent()) {
      problems.add(
          "%s must begin with https:// when %s is set, since Twilio streams only over wss://"
              .formatted(Setting.PUBLIC_URL, Setting.TWILIO_AUTH_TOKEN));
    }
  }

  private void checkService(
      Setting.Service service, Setting<String> provider, Consumer<String> warnings) {
    if (provider(provider, service).equals("openai") && !isSet(service.baseUrl())) {
      problems.add(service.baseUrl() + " must be set when " + provider + " is openai");
    } else {
      warnIfUnused(service, warnings);
    }
  }

  private void warnIfUnused(Setting.Service service, Consumer<String> warnings) {
    for (Setting<?> setting : List.of(service.model(), service.apiKey())) {
      if (isSet(setting) && !isSet(service.baseUrl())) {
        warnings.accept(setting + " has no effect without " + service.baseUrl());
      }
    }
  }
}
