package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// How a translator runs.
///
/// @param finalWait how long a session may take to finish after its last audio
public record AstConfig(
    DoubaoAccount account, Task task, boolean pushToTalk, Duration finalWait, Consumer<Usage> usage) {

  /// What each session is asked for.
  ///
  /// @param speech the translated audio's format, or null for text alone
  /// @param speaker a stock voice, or empty for the speaker's own
  public record Task(
      String source,
      String target,
      @Nullable AudioFormat speech,
      String speaker,
      List<String> hotWords) {}
}
