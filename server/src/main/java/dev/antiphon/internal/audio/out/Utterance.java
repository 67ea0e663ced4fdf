package dev.antiphon.internal.audio.out;

import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.providers.internal.session.SpeechStream;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One reply's audio on its way to the client.
///
/// @param play whose audio it is, where it belongs, and what the client is sent
/// @param speech its sentences, in order
/// @param captions gives playback the text of each sentence as it begins
/// @param progress told, on the writer, what it has sent, even just after a barge-in; it must not
///   block
public record Utterance(
    Effect.Play play,
    SpeechStream speech,
    Supplier<@Nullable String> captions,
    Consumer<Input> progress) {}
