package dev.antiphon.internal.call;

import dev.antiphon.media.AudioFormat;
import org.jspecify.annotations.Nullable;

/// What a client has chosen for its call.
///
/// @param inputFormat mono PCM, G.711 or Opus packets
/// @param language the caller's language as ISO 639-1, or empty
/// @param turnDetection null for push-to-talk
/// @param reply how turns are answered, unless a request says otherwise
public record CallOptions(
    AudioFormat inputFormat,
    String language,
    @Nullable TurnDetection turnDetection,
    ReplyOptions reply) {}
