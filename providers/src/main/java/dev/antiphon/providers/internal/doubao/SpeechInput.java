package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.media.internal.text.ErrorRedaction;
import dev.antiphon.providers.internal.transform.InputRoute;
import org.jspecify.annotations.Nullable;

/// Sorts the input of ASR and AST, which consume the user's speech and pass everything else on.
public final class SpeechInput extends InputRoute {
  private static final System.Logger LOG = System.getLogger(SpeechInput.class.getName());

  /// A few damaged Opus packets are a bad connection; more are audio of another kind.
  private static final int MAX_BAD_PACKETS_IN_A_ROW = 10;

  /// What a chunk is to the adapter.
  public enum Use {
    /// It begins a route, and may also carry audio or end it.
    OPENS,
    /// It belongs to the open route.
    CONTINUES,
    /// It ends the open route with an error, so nothing is to be made of that.
    WITHDRAWS,
    /// A further boundary of audio that has ended. Passed on, it would end the transcript's route.
    LEFTOVER,
    /// Text, history audio, a boundary of something else, or a route that failed as it began.
    FOREIGN
  }

  private boolean everOpened;
  private boolean bareOpus;
  private int badPackets;

  public Use useOf(Chunk chunk) {
    boolean speech = isSpeech(chunk);
    if (!speech && (chunk.part() != null || chunk.role() != Chunk.Role.USER)) {
      return Use.FOREIGN;
    }
    if (endsAudio(chunk) && chunk.failure() != null) {
      return Use.WITHDRAWS;
    }
    if (opens(chunk)) {
      return chunk.failure() == null ? Use.OPENS : Use.FOREIGN;
    }
    if (isOpen() && owns(chunk)) {
      return Use.CONTINUES;
    }
    return speech || (everOpened && owns(chunk)) ? Use.LEFTOVER : Use.FOREIGN;
  }

  @Override
  public String open(Chunk chunk) {
    everOpened = true;
    badPackets = 0;
    return super.open(chunk);
  }

  /// The audio on a chunk of the open route, or null if it has none.
  ///
  /// @throws StreamException if the route began in another format
  public Chunk.@Nullable Audio audioOf(Chunk chunk) {
    if (!(chunk.part() instanceof Chunk.Audio audio)) {
      return null;
    }
    checkFormat(audio.format());
    bareOpus = audio.format().encoding() == AudioFormat.Encoding.OPUS;
    badPackets = Math.max(0, badPackets - 1);
    return audio.bytes().length == 0 ? null : audio;
  }

  /// Whether the open route is made of bare Opus packets.
  public boolean isBareOpus() {
    return bareOpus;
  }

  /// Throws the cause, unless it cost only one of a route's Opus packets.
  public void badAudio(BadAudioException cause) {
    badPackets += 2; // Every packet takes one off, so the count falls with good ones.
    if (!bareOpus || badPackets > MAX_BAD_PACKETS_IN_A_ROW) {
      throw cause;
    }
    LOG.log(System.Logger.Level.DEBUG, ErrorRedaction.withheld(cause.getMessage()));
  }
}
