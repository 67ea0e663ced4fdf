package dev.antiphon.internal.call.stages;

import dev.antiphon.internal.audio.out.Utterance;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// Posts what the writer has sent of an attempt's audio.
public record PlaybackInputs(long attempt, Inbox inbox) implements Utterance.Progress {
  @Override
  public void sentenceBegan(long positionNanos) {
    inbox.post(new Input.SentenceBegan(attempt, positionNanos));
  }

  @Override
  public void sentenceSent(long positionNanos) {
    inbox.post(new Input.SentenceSent(attempt, positionNanos));
  }

  @Override
  public void allSent(long positionNanos, @Nullable RuntimeException cause) {
    inbox.post(new Input.AllSent(attempt, positionNanos, cause == null ? null : Failure.of(cause)));
  }
}
