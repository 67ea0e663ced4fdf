package dev.antiphon.internal.settings;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// The value of every setting. Immutable.
public final class Settings {
  private static final String OPENTELEMETRY = "OTEL_";

  private record Written(String text, String where) {}

  private final Map<String, Setting<?>> known = new LinkedHashMap<>();
  private final Map<String, Written> written = new HashMap<>();
  private final Map<String, Object> values = new HashMap<>();
  private final Map<String, String> wrongValues = new LinkedHashMap<>();
  private final Map<String, String> variables = new HashMap<>();
  private final List<String> sourceProblems = new ArrayList<>();

  /// Reads the server's settings and the vendors', telling `warnings` of unknown names. Errors wait
  /// for [#validate], or until a wrong value is asked for.
  public Settings(SettingSources sources, List<SettingTable> vendors, Consumer<String> warnings) {
    Stream.concat(Stream.of(Setting.TABLE), vendors.stream())
        .flatMap(SettingTable::stream)
        .forEach(setting -> known.put(setting.name(), setting));
    Path file = sources.file();
    if (file != null) {
      Map<String, String> entries = DotEnv.read(file, sourceProblems);
      warnOfMissingPrefixes(entries.keySet(), file, warnings);
      collect(entries, " in " + file, warnings);
      variables.putAll(entries);
    }
    variables.putAll(sources.environment());
    collect(sources.environment(), " in the environment", warnings);
    var given = new LinkedHashMap<String, String>();
    sources
        .given()
        .forEach(
            (name, value) -> {
              if (name.startsWith(OPENTELEMETRY)) {
                variables.put(name, value);
              } else {
                given.put(fullName(name), value);
              }
            });
    collect(given, "", sourceProblems::add);
    known.values().forEach(this::parse);
  }

  /// Checks only that the sources could be read, for a command that uses few settings.
  public void validateSources() {
    throwIfAny(sourceProblems);
  }

  /// Checks every value, who may reach the server, and these further rules.
  ///
  /// @param rules each throws a [SettingsException] if it is broken
  /// @throws SettingsException with every problem that was found
  public void validate(List<Runnable> rules) {
    var problems = new ArrayList<>(sourceProblems);
    // A name without our prefix may have been set for another program. It counts only once used.
    wrongValues.keySet().stream()
        .filter(name -> name.startsWith(Setting.PREFIX))
        .forEach(name -> problems.add(wrongValues.get(name)));
    for (Runnable rule : Stream.concat(accessRules(), rules.stream()).toList()) {
      try {
        rule.run();
      } catch (SettingsException e) {
        problems.add(e.getMessage());
      }
    }
    throwIfAny(problems);
  }

  private static void throwIfAny(List<String> problems) {
    if (!problems.isEmpty()) {
      throw new SettingsException(problems.stream().distinct().toList());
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
    String name = inEffect(setting).name();
    String problem = wrongValues.get(name);
    if (problem != null) {
      throw new SettingsException(problem);
    }
    return Optional.ofNullable((T) values.get(name));
  }

  /// The setting itself, or its substitute if it is unset and has one.
  public <T> Setting<T> inEffect(Setting<T> setting) {
    Setting<T> substitute = setting.substitute();
    return substitute == null || isSet(setting) ? setting : inEffect(substitute);
  }

  /// Any variable of the environment or `.env`, for a file that refers to it.
  public Optional<String> variable(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
  }

  /// The `OTEL_*` variables, which OpenTelemetry reads and checks by itself.
  public Map<String, String> openTelemetry() {
    var found = new HashMap<>(variables);
    found
        .entrySet()
        .removeIf(it -> !it.getKey().startsWith(OPENTELEMETRY) || it.getValue().isBlank());
    return found;
  }

  /// Whether the user gave it a value.
  public boolean isSet(Setting<?> setting) {
    return written.containsKey(setting.name());
  }

  /// Throws a [SettingsException] if the setting has a value that is none of these names
  public void requireOneOf(Setting<String> setting, Collection<String> names) {
    if (isSet(setting) && !names.contains(get(setting))) {
      throw new SettingsException(
          refusal(setting, SettingType.oneOf(names.toArray(String[]::new)).allowed()));
    }
  }

  /// Says what chose this provider, as in "X is y": the setting itself, or else the profile.
  public String reasonFor(Setting<String> provider) {
    return isSet(provider) ? provider + " is " + get(provider) : Setting.PROFILE + " is cloud";
  }

  /// How many calls may be open at once.
  public int maxCalls() {
    return find(Setting.MAX_CALLS)
        .orElseGet(() -> Capacity.ofThisJvm(isCascade(), isSet(Setting.RECORDING_DIR)));
  }

  /// Whether calls go through separate stages, and not to a speech-to-speech service.
  public boolean isCascade() {
    return get(Setting.PIPELINE).equals(Setting.PIPELINE.byDefault());
  }

  public boolean isCloud() {
    return "cloud".equals(values.get(Setting.PROFILE.name()));
  }

  Collection<Setting<?>> all() {
    return known.values();
  }

  /// The name as the environment spells it.
  private String fullName(String name) {
    return known.containsKey(name) || name.startsWith(Setting.PREFIX)
        ? name
        : Setting.PREFIX + name;
  }

  private void collect(Map<String, String> entries, String where, Consumer<String> unknown) {
    entries.forEach(
        (name, value) -> {
          if (known.containsKey(name)) {
            if (!value.isBlank()) {
              written.put(name, new Written(value.strip(), where));
            }
          } else if (name.toUpperCase(Locale.ROOT).startsWith(Setting.PREFIX)) {
            unknown.accept(notASetting(name + where, Typos.nearest(name, known.keySet())));
          }
        });
  }

  private void warnOfMissingPrefixes(Set<String> names, Path file, Consumer<String> out) {
    for (String name : names) {
      if (!name.equals(fullName(name))
          && known.containsKey(fullName(name))
          && !names.contains(fullName(name))) {
        out.accept(notASetting(name + " in " + file, fullName(name)));
      }
    }
  }

  private static String notASetting(String what, String nearest) {
    return what + " is not a setting. Did you mean " + nearest + "?";
  }

  private void parse(Setting<?> setting) {
    String text = written.getOrDefault(setting.name(), new Written(setting.byDefault(), "")).text();
    try {
      if (!text.isEmpty()) {
        values.put(setting.name(), setting.type().parser().apply(text));
      }
    } catch (IllegalArgumentException _) {
      wrongValues.put(setting.name(), refusal(setting, setting.type().allowed()));
    }
  }

  private String refusal(Setting<?> setting, String allowed) {
    Written value = requireNonNull(written.get(setting.name()));
    // After an unclosed quote, the value runs on over lines that may hold keys.
    boolean hidden = setting.type().mayHoldKey() || value.text().contains("\n");
    String quoted = hidden ? "" : "; it is '" + value.text() + "'";
    return setting + value.where() + " must be " + allowed + quoted;
  }

  private Stream<Runnable> accessRules() {
    return Stream.of(
        this::requireKeysBeyondLoopback,
        () -> WeakSecrets.refuseBeyondLoopback(this),
        () -> requireWith(Setting.TLS_CERT_FILE, Setting.TLS_KEY_FILE),
        () -> requireWith(Setting.TLS_KEY_FILE, Setting.TLS_CERT_FILE),
        () -> requireWith(Setting.WEBHOOK_URL, Setting.WEBHOOK_SECRET),
        this::requireKeysBehindPublicUrl,
        this::requireHttpsForTwilio);
  }

  private void requireKeysBeyondLoopback() {
    InetAddress host = get(Setting.HOST);
    if (!host.isLoopbackAddress() && !isSet(Setting.API_KEYS)) {
      throw new SettingsException(
          "%s must be set to listen on %s, which is not loopback"
              .formatted(Setting.API_KEYS, host.getHostAddress()));
    }
  }

  private void requireWith(Setting<?> given, Setting<?> needed) {
    if (isSet(given) && !isSet(needed)) {
      throw new SettingsException(needed + " must be set when " + given + " is");
    }
  }

  private void requireKeysBehindPublicUrl() {
    if (isSet(Setting.PUBLIC_URL) && !isSet(Setting.API_KEYS)) {
      throw new SettingsException(
          "%s must be set with %s, or anyone who reaches that address could call /v1/realtime"
              .formatted(Setting.API_KEYS, Setting.PUBLIC_URL));
    }
  }

  private void requireHttpsForTwilio() {
    if (isSet(Setting.TWILIO_AUTH_TOKEN)
        && find(Setting.PUBLIC_URL)
            .filter(u -> "http".equalsIgnoreCase(u.getScheme()))
            .isPresent()) {
      throw new SettingsException(
          "%s must begin with https:// when %s is set, since Twilio streams only over wss://"
              .formatted(Setting.PUBLIC_URL, Setting.TWILIO_AUTH_TOKEN));
    }
  }
}
