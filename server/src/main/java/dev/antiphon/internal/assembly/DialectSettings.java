package dev.antiphon.internal.assembly;

import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.access.Origins;
import dev.antiphon.internal.access.PublicUrl;
import dev.antiphon.internal.access.SignedTokens;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.twilio.TwilioAccess;
import dev.antiphon.internal.xiaozhi.DeviceAccess;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// What the settings say to every dialect.
record DialectSettings(
    Set<String> apiKeys,
    @Nullable PublicUrl publicUrl,
    SignedTokens tokens,
    CallDefaults defaults) {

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
            settings.find(Setting.GREETING).orElse("")));
  }

  /// Only a server with keys may listen off loopback or have a public URL.
  private boolean isReachable() {
    return !apiKeys.isEmpty();
  }

  AccessPolicy policy(Settings settings) {
    return new AccessPolicy(
        apiKeys,
        new Origins(settings.find(Setting.ALLOWED_ORIGINS).orElse(Set.of()), publicUrl),
        settings.find(Setting.TOKEN_SECRET).orElse(""));
  }

  DeviceAccess devices(Settings settings) {
    return new DeviceAccess(
        settings.find(Setting.XIAOZHI_DEVICES).orElse(Set.of()), isReachable(), tokens);
  }

  /// Realtime clients know the API keys, so those never sign a telephone caller's token.
  TwilioAccess twilio(Settings settings) {
    Optional<String> authToken = settings.find(Setting.TWILIO_AUTH_TOKEN);
    SignedTokens signer =
        settings
            .find(Setting.TOKEN_SECRET)
            .or(() -> authToken)
            .map(SignedTokens::new)
            .orElse(tokens);
    return new TwilioAccess(authToken.orElse(null), publicUrl, isReachable(), signer);
  }
}
