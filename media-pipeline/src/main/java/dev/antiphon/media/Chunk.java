package dev.antiphon.media;

import org.jspecify.annotations.Nullable;

/// One step of a [ChunkStream]: data, a boundary, or both.
///
/// A *route* is all chunks with one `streamId`, and a *channel* is its text or one of its audio
/// formats. Whoever creates a channel sends one BOS, then data, then one EOS. A boundary without a
/// part opens or ends the whole route.
///
/// @param streamId the route; empty means the current one
/// @param role who the content comes from
/// @param name the producer's name, mostly empty
/// @param label what the route is for: [#TRANSCRIPT], [#ASSISTANT], [#HISTORY_AUDIO] or empty
/// @param part the data, or null in a control-only chunk
/// @param bos whether this opens its channel or route
/// @param eos whether this ends its channel or route
/// @param failure why the channel or route failed; only on an EOS
/// @param timestampMillis the position of the data; 0 means unset
public record Chunk(
    String streamId,
    Role role,
    String name,
    String label,
    @Nullable Part part,
    boolean bos,
    boolean eos,
    @Nullable Failure failure,
    long timestampMillis) {

  public static final String TRANSCRIPT = "transcript";
  public static final String ASSISTANT = "assistant";
  public static final String HISTORY_AUDIO = "history.user_audio";

  /// Who the content comes from.
  public enum Role {
    USER,
    MODEL,
    TOOL
  }

  /// A chunk's data.
  public sealed interface Part {}

  /// Text to add to the channel or, if `replaces`, its whole current text.
  public record Text(String text, boolean replaces) implements Part {}

  /// Audio, which may be cut anywhere. The sender gives the array away, and nobody changes it.
  @SuppressWarnings("ArrayRecordComponent") // A defensive copy would double the cost of audio.
  public record Audio(AudioFormat format, byte[] bytes) implements Part {}

  /// Why a channel or route ended badly. The stream goes on.
  ///
  /// @param message the cause, for logs and operators; never spoken
  /// @param code the provider's code, or empty
  /// @param retryable whether the same request may succeed later
  public record Failure(String message, String code, boolean retryable) {
    /// The route was cut off by a barge-in.
    public static final Failure INTERRUPTED = new Failure("interrupted", "", false);

    /// The same cause, to throw.
    public StreamException toException() {
      return new StreamException(message, code, retryable, null);
    }
  }

  public Chunk {
    if (failure != null && !eos) {
      throw new IllegalArgumentException("Only an EOS carries a failure");
    }
  }

  /// A control-only chunk with no boundary, from which the route's chunks are derived.
  public static Chunk route(String streamId, Role role, String name, String label) {
    return new Chunk(streamId, role, name, label, null, false, false, null, 0);
  }

  /// Text to add, on this chunk's route, with no boundary.
  public Chunk text(String text) {
    return carrying(new Text(text, false));
  }

  /// Audio on this chunk's route, with no boundary.
  public Chunk audio(AudioFormat format, byte[] bytes) {
    return carrying(new Audio(format, bytes));
  }

  /// The part on this chunk's route, with no boundary.
  public Chunk carrying(@Nullable Part data) {
    return new Chunk(streamId, role, name, label, data, false, false, null, 0);
  }

  /// This chunk as a BOS.
  public Chunk beginning() {
    return new Chunk(streamId, role, name, label, part, true, eos, failure, timestampMillis);
  }

  /// This chunk as an EOS.
  public Chunk ending() {
    return new Chunk(streamId, role, name, label, part, bos, true, failure, timestampMillis);
  }

  /// This chunk as an error EOS.
  public Chunk failing(Failure cause) {
    return new Chunk(streamId, role, name, label, part, bos, true, cause, timestampMillis);
  }

  /// This chunk with a timestamp.
  public Chunk at(long millis) {
    return new Chunk(streamId, role, name, label, part, bos, eos, failure, millis);
  }
}
