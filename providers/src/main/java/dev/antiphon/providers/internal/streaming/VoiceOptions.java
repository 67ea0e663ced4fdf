package dev.antiphon.providers.internal.streaming;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// How a streaming synthesiser speaks.
///
/// @param askedVoice a client's choice, which may be empty or another vendor's
/// @param language an ISO 639 code, or empty to leave it to the vendor
public record VoiceOptions(
    String configuredVoice, String askedVoice, double speed, String language, int sampleRate) {
  private static final List<Integer> RATES = List.of(8_000, 16_000, 22_050, 24_000, 44_100, 48_000);

  public VoiceOptions {
    if (configuredVoice.isEmpty()) {
      throw new IllegalArgumentException("The voice's id is empty");
    }
    if (!language.matches("([a-z]{2,3})?")) {
      throw new IllegalArgumentException("The language must be an ISO 639 code such as en");
    }
    if (!RATES.contains(sampleRate)) {
      throw new IllegalArgumentException("The sample rate must be one of " + RATES);
    }
  }

  public static VoiceOptions of(String voice) {
    return new VoiceOptions(voice, "", 1, "", 24_000);
  }

  public VoiceOptions withConfiguredVoice(String voice) {
    return new VoiceOptions(voice.strip(), askedVoice, speed, language, sampleRate);
  }

  public VoiceOptions withAsked(String voice, double askedSpeed) {
    return new VoiceOptions(configuredVoice, voice.strip(), askedSpeed, language, sampleRate);
  }

  public VoiceOptions withLanguage(String code) {
    String lower = code.strip().toLowerCase(Locale.ROOT);
    return new VoiceOptions(configuredVoice, askedVoice, speed, lower, sampleRate);
  }

  public VoiceOptions withSampleRate(int rate) {
    return new VoiceOptions(configuredVoice, askedVoice, speed, language, rate);
  }

  /// The client's voice if it has the form of this vendor's ids, and otherwise the configured one.
  public String voice(Pattern ids) {
    return ids.matcher(askedVoice).matches() ? askedVoice : configuredVoice;
  }
}
