package dev.antiphon.internal.audio.out;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.session.SpeechStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One reply's audio on its way to the client.
///
/// @param part where it belongs
/// @param format what the client is sent
/// @param speech its sentences, in order
/// @param captions gives playback the text of each sentence as it begins
/// @param progress told, on the writer, what it has sent; it must not block
public record Utterance(
    CallEvent.Part part,
    AudioFormat format,
    SpeechStream speech,
    Supplier<@Nullable String> captions,
    Progress progress) {

  /// Positions are those of [Playback#playedNanos]. News may still arrive after a barge-in.
  public interface Progress {
    void sentenceBegan(long positionNanos);

    void sentenceSent(long positionNanos);

    /// Nothing more will be sent, because that was all or because synthesis failed.
    void allSent(long positionNanos, @Nullable RuntimeException failure);
  }
}
