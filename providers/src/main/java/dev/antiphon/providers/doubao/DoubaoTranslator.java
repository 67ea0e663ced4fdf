package dev.antiphon.providers.doubao;

import dev.antiphon.media.AudioFormat.Encoding;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.internal.doubao.OptionValues;
import dev.antiphon.providers.internal.doubao.ast.AstConfig;
import dev.antiphon.providers.internal.doubao.ast.AstTransform;
import dev.antiphon.providers.internal.speech.StockVoices;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/// Doubao's simultaneous translation (AST): speech in; its transcript, its translation and
/// translated speech out.
///
/// By default it translates as the speaker talks, between Chinese and English in either direction,
/// and answers in the speaker's own voice. A failure of the service ends the transform: an error
/// EOS for whatever is open, and then a [DoubaoException].
public final class DoubaoTranslator implements Transformer {
  private static final int MAX_HOT_WORDS = 1_000;

  private final AstConfig config;

  public DoubaoTranslator(DoubaoClient client) {
    this(new AstConfig(client.account));
  }

  private DoubaoTranslator(AstConfig config) {
    this.config = config;
  }

  /// This translator between two of the vendor's language codes, one of which must be `zh` or `en`.
  /// With `zhen` for both, it swaps Chinese and English.
  public DoubaoTranslator withLanguages(String source, String target) {
    return with(c -> c.source = OptionValues.notBlank(source, "source language"))
        .with(c -> c.target = OptionValues.notBlank(target, "target language"));
  }

  /// This translator with a stock voice, or with the speaker's own if that is empty or one of
  /// OpenAI's.
  public DoubaoTranslator withVoice(String voice) {
    return with(c -> c.speaker = StockVoices.choose(voice.strip(), ""));
  }

  /// This translator with up to 1,000 names or terms to listen for.
  public DoubaoTranslator withHotWords(List<String> words) {
    if (words.size() > MAX_HOT_WORDS) {
      throw new IllegalArgumentException("There may be 1000 hot words, not " + words.size());
    }
    return with(c -> c.hotWords = List.copyOf(words));
  }

  /// This translator speaking in `OPUS` (bare packets) or `PCM` (16 kHz).
  public DoubaoTranslator withOutput(Encoding encoding) {
    return with(c -> c.speech = OptionValues.opusOrPcm(encoding, 16_000));
  }

  /// This translator giving text and no speech.
  public DoubaoTranslator withTextOnly() {
    return with(c -> c.speech = null);
  }

  /// This translator holding all of a route's output until that route's audio ends.
  public DoubaoTranslator withPushToTalk() {
    return with(c -> c.pushToTalk = true);
  }

  /// This translator reporting the tokens that the service bills.
  public DoubaoTranslator withUsage(Consumer<Usage> callback) {
    return with(c -> c.usage = callback);
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return EventLoop.start("doubao-ast", scope, input, loop -> new AstTransform(loop, config));
  }

  @Override
  public String toString() {
    return "AST of " + config.account;
  }

  DoubaoTranslator withFinalWait(Duration wait) {
    return with(c -> c.finalWait = wait);
  }

  private DoubaoTranslator with(Consumer<AstConfig> change) {
    return new DoubaoTranslator(config.with(change));
  }
}
