package dev.antiphon.media.internal.codec;

import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// The bytes are not audio that can be decoded. The message names the cause, for whoever sent them.
public final class BadAudioException extends StreamException {
  public BadAudioException(String message) {
    this(message, null);
  }

  public BadAudioException(String message, @Nullable Throwable cause) {
    super(message, "invalid_audio", false, cause);
  }
}
