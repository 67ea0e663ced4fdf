package dev.antiphon.internal.assembly;

import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.access.GuessThrottle;
import dev.antiphon.internal.access.LocalKey;
import dev.antiphon.internal.access.Origins;
import dev.antiphon.internal.access.PublicUrl;
import dev.antiphon.internal.access.SignedTokens;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.dialect.twilio.TwilioAccess;
import dev.antiphon.internal.dialect.xiaozhi.DeviceAccess;
import dev.antiphon.internal.dialect.xiaozhi.ListedDevices;
import dev.antiphon.internal.journal.DeviceTable;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What the settings say to every dialect.
record DialectSettings(
    Set<String> apiKeys,
    @Nullable PublicUrl publicUrl,
    SignedTokens tokens,
    CallDefaults defaults,
    GuessThrottle guesses) {

  /// Where devices' bindings go on a server that keeps no journal.
  private static final String DEVICES_URL = "jdbc:sqlite:antiphon-devices.db";

  static DialectSettings of(Settings settings) {
    Set<String> apiKeys = settings.find(Setting.API_KEYS).orElse(Set.of());
    return new DialectSettings(
        apiKeys,
        settings.find(Setting.PUBLIC_URL).map(PublicUrl::new).orElse(null),
        settings
            .find(Setting.TOKEN_SECRET)
            .map(SignedTokens::new)
            .orElseGet(() -> SignedTokens.derivedFrom(apiKeys)),
        new CallDefaults(
            settings.find(Setting.INSTRUCTIONS).orElse(""),
            settings.find(Setting.GREETING).orElse("")),
        new GuessThrottle());
  }

  /// Only a server with keys may listen off loopback or have a public URL.
  private boolean isReachable() {
    return !apiKeys.isEmpty();
  }

  /// It is kept in a file only where there are past calls to read.
  String localKey(Settings settings) {
    return isReachable() || settings.get(Setting.JOURNAL_URL).equals(Journals.NONE)
        ? LocalKey.random()
        : LocalKey.keptIn(Path.of(LocalKey.FILE));
  }

  /// Unless the operator says, a key leaves a tenth of the slots if anyone else may call.
  int maxCallsPerKey(Settings settings) {
    boolean shared =
        apiKeys.size() > 1
            || !twilioSecrets(settings).isEmpty()
            || settings.isSet(Setting.XIAOZHI_DEVICES);
    int share = Math.max(1, settings.maxCalls() - Math.ceilDiv(settings.maxCalls(), 10));
    return settings.find(Setting.MAX_CALLS_PER_KEY).orElse(shared ? share : Integer.MAX_VALUE);
  }

  AccessPolicy policy(Settings settings, String localKey) {
    return new AccessPolicy(
        apiKeys,
        new Origins(settings.find(Setting.ALLOWED_ORIGINS).orElse(Set.of()), publicUrl),
        settings.find(Setting.TOKEN_SECRET).orElse(""),
        localKey,
        guesses);
  }

  DeviceAccess devices(Settings settings) {
    String journal = settings.get(Setting.JOURNAL_URL);
    var table = new DeviceTable(journal.equals(Journals.NONE) ? DEVICES_URL : journal);
    var listed =
        new ListedDevices(settings.find(Setting.XIAOZHI_DEVICES).orElse(Set.of()), table::bind);
    return new DeviceAccess(listed, isReachable(), tokens, guesses);
  }

  /// Realtime clients know the API keys, so those never sign a telephone caller's token.
  TwilioAccess twilio(Settings settings) {
    List<String> secrets = twilioSecrets(settings);
    SignedTokens signer =
        settings
            .find(Setting.TOKEN_SECRET)
            .or(() -> secrets.stream().findFirst())
            .map(SignedTokens::new)
            .orElse(tokens);
    return new TwilioAccess(secrets, publicUrl, isReachable(), signer, guesses);
  }

  private static List<String> twilioSecrets(Settings settings) {
    return Stream.concat(
            settings.find(Setting.TWILIO_AUTH_TOKEN).stream(),
            settings.find(Setting.TWILIO_SHARED_KEYS).stream().flatMap(Set::stream))
        .toList();
  }
}
