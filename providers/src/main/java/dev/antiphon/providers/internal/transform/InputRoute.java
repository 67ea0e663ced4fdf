package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// The life cycle of the current input route. Only [#open], [#checkFormat] and [#end] change it, so
/// a transform can ask about a chunk and then leave it waiting.
public class InputRoute {
  static final String DEFAULT_ID = "audio";

  private String id = DEFAULT_ID;
  private boolean open;
  private @Nullable AudioFormat format;

  /// Whether the chunk asks for a response to be cancelled: the one that it names, or any.
  public static boolean isCancel(Chunk chunk) {
    return chunk.part() == null
        && chunk.role() == Chunk.Role.MODEL
        && Chunk.Failure.INTERRUPTED.equals(chunk.failure());
  }

  /// Whether the chunk is the user's audio, as opposed to a recording of it.
  public static boolean isSpeech(Chunk chunk) {
    return chunk.part() instanceof Chunk.Audio && !chunk.label().equals(Chunk.HISTORY_AUDIO);
  }

  /// An error for input that breaks the stream model's rules.
  public static StreamException invalid(String message) {
    return new StreamException(message, "invalid_input", false, null);
  }

  /// The current route's id, which outlasts its end.
  public String id() {
    return id;
  }

  /// Whether a route has opened and its audio has not ended.
  public boolean isOpen() {
    return open;
  }

  /// Whether the chunk names the current route, or none.
  public boolean owns(Chunk chunk) {
    String named = chunk.streamId();
    return named.isEmpty() || named.equals(DEFAULT_ID) || named.equals(id);
  }

  /// Whether the chunk is speech or a control-only BOS, and does not belong to an open route. A
  /// repeated BOS opens nothing, and neither does a repeated EOS.
  public boolean opens(Chunk chunk) {
    boolean starts =
        chunk.part() instanceof Chunk.Audio audio
            ? isSpeech(chunk) && (chunk.bos() || audio.bytes().length > 0)
            : chunk.part() == null && chunk.bos();
    return starts && !(open && owns(chunk));
  }

  /// Makes the chunk's route the current one, and returns its id.
  public String open(Chunk chunk) {
    if (!owns(chunk)) {
      id = chunk.streamId();
    }
    open = true;
    format = null;
    return id;
  }

  /// Refuses a second format within the route, even on an empty chunk.
  public void checkFormat(AudioFormat given) {
    if (format != null && !format.equals(given)) {
      throw invalid("The audio of route " + id + " changed from " + format + " to " + given);
    }
    format = given;
  }

  /// Whether the chunk is an audio EOS or route EOS of the open route. A text EOS is neither.
  public boolean endsAudio(Chunk chunk) {
    return open && chunk.eos() && owns(chunk) && (chunk.part() == null || isSpeech(chunk));
  }

  public void end() {
    open = false;
  }
}
