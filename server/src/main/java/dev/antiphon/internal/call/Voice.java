package dev.antiphon.internal.call;

import dev.antiphon.media.Synthesizer;

/// How a reply is to sound.
///
/// @param name empty for the configured voice
public record Voice(String name, double speed) {
  public static final Voice CONFIGURED = new Voice("", 1);

  public static Voice of(ReplyOptions options) {
    return new Voice(options.voice(), options.speed());
  }

  /// A name means nothing to another provider, so the fallback speaks in its own voice.
  public Synthesizer applyTo(Tiers<Synthesizer> synthesizers, Tier tier) {
    return synthesizers.get(tier).withVoice(tier == Tier.PRIMARY ? name : "", speed);
  }
}
