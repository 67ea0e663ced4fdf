package dev.antiphon.providers.doubao;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.OptionValues;
import dev.antiphon.providers.internal.doubao.RealtimeConfig;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueConfig;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueTransform;
import dev.antiphon.providers.internal.speech.StockVoices;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.time.Duration;
import java.util.function.Consumer;

/// Doubao's Realtime Dialogue: the user's speech or text in, a transcript and a spoken reply out.
///
/// It connects when a transform starts, and reconnects for as long as the input is open. Every mode
/// takes a text route, ended by its EOS, as a turn. Each response has a fresh id and ends with a
/// route EOS. To cancel one, send a control-only chunk with the role `MODEL`,
/// [Chunk.Failure#INTERRUPTED] and that id, or an empty id for any.
public final class DoubaoDialogue implements Transformer {
  private final DialogueConfig config;

  private DoubaoDialogue(DialogueConfig config) {
    this.config = config;
  }

  /// The service hears where turns begin and end, and speech interrupts a reply. Closing the input
  /// ends the transform without waiting for a reply to speech.
  public static DoubaoDialogue continuous(DoubaoClient client) {
    return of(client, DialogueConfig.Mode.CONTINUOUS);
  }

  /// Each input route is a turn: its BOS interrupts the reply, its EOS asks for one, and an error
  /// EOS withdraws it.
  public static DoubaoDialogue pushToTalk(DoubaoClient client) {
    return of(client, DialogueConfig.Mode.PUSH_TO_TALK);
  }

  /// Text turns only.
  public static DoubaoDialogue text(DoubaoClient client) {
    return of(client, DialogueConfig.Mode.TEXT);
  }

  private static DoubaoDialogue of(DoubaoClient client, DialogueConfig.Mode mode) {
    return new DoubaoDialogue(new DialogueConfig(client.account, mode));
  }

  /// This dialogue with a system prompt.
  public DoubaoDialogue withInstructions(String instructions) {
    return with(c -> c.instructions = instructions.strip());
  }

  /// This dialogue calling itself by this name, and not by the one that its instructions give. The
  /// role-play model goes by its instructions alone.
  ///
  /// @throws IllegalArgumentException if it is empty, or has more than 20 characters
  public DoubaoDialogue withName(String name) {
    String given = OptionValues.notBlank(name, "name");
    if (given.length() > DialogueConfig.MAX_NAME_CHARS) {
      throw new IllegalArgumentException("The name has more than 20 characters");
    }
    return with(c -> c.name = given);
  }

  /// This dialogue with another speaker than `zh_female_vv_jupiter_bigtts`. An empty name, or one
  /// of OpenAI's, changes nothing.
  public DoubaoDialogue withVoice(String voice) {
    return with(c -> c.voice = StockVoices.choose(voice.strip(), c.voice));
  }

  /// This dialogue speaking at from 0.5 to 2 times the normal speed.
  public DoubaoDialogue withSpeed(double speed) {
    return with(c -> c.speechRate = OptionValues.speechRate(speed));
  }

  /// This dialogue with another silence than 1.5 s to end a turn, from 500 ms to 50 s. Only
  /// continuous input has a use for it.
  public DoubaoDialogue withEndWindow(Duration silence) {
    if (silence.compareTo(Duration.ofMillis(DialogueConfig.MIN_END_WINDOW_MILLIS)) < 0
        || silence.compareTo(Duration.ofMillis(DialogueConfig.MAX_END_WINDOW_MILLIS)) > 0) {
      throw new IllegalArgumentException("The end window must be from 500 ms to 50 s");
    }
    return with(c -> c.endWindowMillis = (int) silence.toMillis());
  }

  /// This dialogue going on from what the service remembers under this id. Without one, each
  /// transform starts afresh.
  public DoubaoDialogue withDialogId(String dialogId) {
    return with(c -> c.dialogId = dialogId.strip());
  }

  /// This dialogue with another model than `1.2.1.1`.
  public DoubaoDialogue withModel(String model) {
    return with(c -> c.model = OptionValues.notBlank(model, "model"));
  }

  /// This dialogue giving `OPUS` (one bare packet a chunk, the default) or `PCM` (16-bit, 24 kHz).
  public DoubaoDialogue withOutput(AudioFormat.Encoding encoding) {
    return with(c -> c.output = OptionValues.opusOrPcm(encoding, RealtimeConfig.RATE));
  }

  /// This dialogue reporting the tokens of each turn.
  public DoubaoDialogue withUsage(Consumer<Usage> callback) {
    return with(c -> c.usage = callback);
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return EventLoop.start(
        "doubao-dialogue", scope, input, loop -> new DialogueTransform(config, loop));
  }

  @Override
  public String toString() {
    return "Dialogue " + config.model + " of " + config.account;
  }

  /// For tests, which cannot wait a minute.
  DoubaoDialogue withStall(Duration stall) {
    return with(c -> c.stall = stall);
  }

  private DoubaoDialogue with(Consumer<DialogueConfig> change) {
    return new DoubaoDialogue(config.with(change));
  }
}
