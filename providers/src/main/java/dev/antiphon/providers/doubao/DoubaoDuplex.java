package dev.antiphon.providers.doubao;

import dev.antiphon.agent.Tool;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.OptionValues;
import dev.antiphon.providers.internal.doubao.RealtimeConfig;
import dev.antiphon.providers.internal.doubao.duplex.DuplexConfig;
import dev.antiphon.providers.internal.doubao.duplex.DuplexTransform;
import dev.antiphon.providers.internal.speech.StockVoices;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/// Doubao's Realtime Duplex: continuous speech in, transcripts and spoken responses out, with
/// function calls. It needs an API key.
///
/// Speech or a new input route interrupts a response, and responses are named, ended and cancelled
/// as in [DoubaoDialogue]. An error from the service ends the transform; start another with the
/// same dialog id to go on. Closing the input ends it without waiting for a response.
public final class DoubaoDuplex implements Transformer {
  private final DuplexConfig config;

  public DoubaoDuplex(DoubaoClient client) {
    this(new DuplexConfig(client.account));
  }

  private DoubaoDuplex(DuplexConfig config) {
    this.config = config;
  }

  /// This adapter with functions for the model to call, up to 32 times a turn. A response's
  /// handlers run one at a time and may block. Cancelling it interrupts them. After a barge-in the
  /// one that is running finishes, beside those of later responses.
  ///
  /// @throws IllegalArgumentException if two share a name, or a schema is no JSON object
  public DoubaoDuplex withTools(List<Tool> tools) {
    return with(c -> c.tools = DuplexConfig.checked(tools));
  }

  /// This adapter with a system prompt.
  public DoubaoDuplex withInstructions(String instructions) {
    return with(c -> c.instructions = instructions.strip());
  }

  /// This adapter with another speaker than `zh_female_vv_jupiter_bigtts`. An empty name, or one of
  /// OpenAI's, changes nothing.
  public DoubaoDuplex withVoice(String voice) {
    return with(c -> c.voice = StockVoices.choose(voice.strip(), c.voice));
  }

  /// This adapter speaking at from 0.5 to 2 times the normal speed.
  public DoubaoDuplex withSpeed(double speed) {
    return with(c -> c.speechRate = OptionValues.speechRate(speed));
  }

  /// This adapter going on from what the service remembers under this id. Without one, each
  /// transform starts afresh.
  public DoubaoDuplex withDialogId(String dialogId) {
    return with(c -> c.dialogId = dialogId.strip());
  }

  /// This adapter with another model than `1.2.6.1`.
  public DoubaoDuplex withModel(String model) {
    return with(c -> c.model = OptionValues.notBlank(model, "model"));
  }

  /// This adapter giving `OPUS` (one bare packet a chunk, the default) or `PCM` (16-bit, 24 kHz).
  public DoubaoDuplex withOutput(AudioFormat.Encoding encoding) {
    return with(c -> c.output = OptionValues.opusOrPcm(encoding, RealtimeConfig.RATE));
  }

  /// This adapter reporting the tokens of each turn.
  public DoubaoDuplex withUsage(Consumer<Usage> callback) {
    return with(c -> c.usage = callback);
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return EventLoop.start(
        "doubao-duplex", scope, input, loop -> new DuplexTransform(config, loop));
  }

  @Override
  public String toString() {
    return "Duplex " + config.model + " of " + config.account;
  }

  /// For tests, which cannot wait a minute.
  DoubaoDuplex withStall(Duration stall) {
    return with(c -> c.stall = stall);
  }

  private DoubaoDuplex with(Consumer<DuplexConfig> change) {
    return new DoubaoDuplex(config.with(change));
  }
}
