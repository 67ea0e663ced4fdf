package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.doubao.AdapterConfig;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// How a translator runs.
public final class AstConfig extends AdapterConfig<AstConfig> {
  public String source = "zhen";
  public String target = "zhen";
  public List<String> hotWords = List.of();

  /// The translated audio's format, or null for text alone.
  public @Nullable AudioFormat speech = AudioFormat.of(AudioFormat.Encoding.OPUS);

  /// A stock voice, or empty for the speaker's own.
  public String speaker = "";

  public boolean pushToTalk;

  /// How long a session may take to finish after its last audio.
  public Duration finalWait = Duration.ofSeconds(45);

  public AstConfig(DoubaoAccount account) {
    super(account, "volc.service_type.10053");
  }
}
