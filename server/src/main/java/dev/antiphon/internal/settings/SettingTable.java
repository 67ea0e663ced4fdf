package dev.antiphon.internal.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// Declares settings and lists them. It is filled once, as its owner's class is initialised.
public final class SettingTable {
  private final List<Setting<?>> settings = new ArrayList<>();

  /// A setting with no default. The name gets the prefix `VOICEAGENT_`.
  public <T> Setting<T> of(String name, SettingType<T> type) {
    return of(name, type, "");
  }

  public <T> Setting<T> of(String name, SettingType<T> type, String byDefault) {
    return add(new Setting<>(Setting.PREFIX + name, type, byDefault, null));
  }

  /// A setting that takes the place of another, once it is set.
  public <T> Setting<T> overriding(String name, Setting<T> other) {
    return add(new Setting<>(Setting.PREFIX + name, other.type(), "", other));
  }

  /// A variable that a vendor has named, such as `OPENAI_API_KEY`.
  public <T> Setting<T> unprefixed(String name, SettingType<T> type) {
    return add(new Setting<>(name, type, "", null));
  }

  private <T> Setting<T> add(Setting<T> setting) {
    settings.add(setting);
    return setting;
  }

  Stream<Setting<?>> stream() {
    return settings.stream();
  }
}
