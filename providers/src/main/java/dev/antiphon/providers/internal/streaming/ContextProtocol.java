package dev.antiphon.providers.internal.streaming;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.session.SynthesisSession.AudioOut;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The messages of a synthesiser whose socket carries several requests, each in a *context*.
public interface ContextProtocol extends SocketProtocol {
  /// Finds the words of one context in its messages.
  @FunctionalInterface
  interface WordReader {
    /// Reads a message that follows so much of the context's audio.
    void read(JsonNode message, long audioMillis);
  }

  VoiceOptions options();

  /// How many contexts a socket may have open.
  int maxContexts();

  /// The messages that open a context, speak a sentence in it, and end its input.
  List<String> request(String context, String sentence);

  /// The message that frees a context at once, or null if it stays open until its last message.
  @Nullable String cancel(String context);

  /// The message that keeps an idle socket open, if there is one.
  @Nullable String keepAlive();

  /// Empty if the message names none.
  String contextOf(JsonNode message);

  /// The message's 16-bit PCM in base64, or empty.
  String audioOf(JsonNode message);

  boolean isLast(JsonNode message);

  WordReader wordsTo(AudioOut out);
}
