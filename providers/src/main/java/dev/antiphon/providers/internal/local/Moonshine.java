package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.providers.internal.local.store.ModelFile;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// The Moonshine tiny recogniser, with greedy decoding. Many threads may use it at once.
final class Moonshine implements AutoCloseable {
  static final ModelFile ENCODER =
      file(
          "onnx/encoder_model_quantized.onnx",
          7_937_661,
          "c6fc4b7bc5af75c0591fd157a1f3829b533d18e9769a888fd95a62e470dd4f4a");
  static final ModelFile DECODER =
      file(
          "onnx/decoder_model_merged_quantized.onnx",
          20_243_286,
          "eed87831c3a6103534aae7d47a5d485025c659a1323901513961c39fe8a1a367");
  static final ModelFile TOKENIZER =
      file(
          "tokenizer.json",
          3_761_754,
          "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f");

  private static final int RATE = 16_000;
  private static final int START = 1;
  private static final int END = 2;
  private static final float NEGLIGIBLE_LOGIT = -16;
  private static final String PAST = "past_key_values.";
  private static final long[] EMPTY_PAST_SHAPE = {1, 8, 0, 36};

  /// Audio cut tight makes the decoder repeat itself, and the encoder refuses under 56 ms.
  private static final int PADDING_SAMPLES = RATE / 5;

  /// The model learned from old books, and writes "to-day", which no agent looks for.
  private static final Pattern OLD_HYPHEN =
      Pattern.compile("(?i)(?<=(?<![-\\w])to)-(?=(?:day|morrow|night)\\b)|(?<=\\bgood)-(?=bye\\b)");

  /// What was heard.
  ///
  /// @param confidence the probability that the decoder gives to all its words, from 0 to 1
  record Hypothesis(String text, double confidence) {}

  private record Token(int id, double probability) {}

  /// Picks the token at an index of the text.
  private interface Search {
    int next(FloatBuffer logits, int index);
  }

  private final OrtEnvironment environment = Onnx.environment();
  private final Vocabulary vocabulary;
  private final OrtSession encoder;
  private final OrtSession decoder;
  private final List<String> pastNames;

  private static ModelFile file(String path, long bytes, String sha256) {
    String revision = "a6da1241cd305dcd64eab1edbd615f2bb9aabb95";
    return new ModelFile("onnx-community/moonshine-tiny-ONNX", revision, path, bytes, sha256);
  }

  Moonshine(Path encoderFile, Path decoderFile, Path tokenizer) throws OrtException, IOException {
    vocabulary = Vocabulary.read(tokenizer);
    try (var options = Onnx.options()) {
      options.addConfigEntry("session.disable_quant_qdq", "1");
      encoder = environment.createSession(encoderFile.toString(), options);
      decoder = environment.createSession(decoderFile.toString(), options);
    }
    pastNames = decoder.getInputNames().stream().filter(name -> name.startsWith(PAST)).toList();
  }

  /// The words in up to half a minute of 16 kHz audio.
  ///
  /// @param surelySpeech forbids an empty answer, which the model often gives for a short word.
  ///   Noise would then be heard as words.
  Hypothesis transcribe(short[] pcm, boolean surelySpeech, RunOptions run) throws OrtException {
    // More than anyone says in the time, so only a decoder that loops meets it.
    int maxTokens = 6 + (int) (6.5 * pcm.length / RATE);
    List<Token> tokens =
        hear(pcm, maxTokens, (logits, index) -> likeliest(logits, surelySpeech && index == 0), run);
    String text = vocabulary.text(tokens.stream().map(Token::id).toList());
    return new Hypothesis(OLD_HYPHEN.matcher(text).replaceAll(""), confidence(tokens));
  }

  /// The probability that the audio begins with these pieces of the vocabulary.
  double probability(short[] pcm, List<String> pieces, RunOptions run) throws OrtException {
    int[] ids = pieces.stream().mapToInt(vocabulary::id).toArray();
    return hear(pcm, ids.length, (_, index) -> index < ids.length ? ids[index] : END, run).stream()
        .mapToDouble(Token::probability)
        .reduce(1, (all, next) -> all * next);
  }

  private List<Token> hear(short[] pcm, int maxTokens, Search search, RunOptions run)
      throws OrtException {
    float[] samples = new float[pcm.length + PADDING_SAMPLES];
    for (int i = 0; i < pcm.length; i++) {
      samples[i] = pcm[i] / 32768f;
    }
    try (var audio = OnnxTensor.createTensor(environment, new float[][] {samples});
        var encoded = encoder.run(Map.of("input_values", audio), run)) {
      return decode((OnnxTensor) encoded.get(0), maxTokens, search, run);
    }
  }

  /// Punctuation is a guess even when the words are clear, so it is left out.
  private double confidence(List<Token> tokens) {
    return tokens.stream()
        .filter(
            token ->
                vocabulary.text(List.of(token.id)).chars().anyMatch(Character::isLetterOrDigit))
        .mapToDouble(Token::probability)
        .reduce(1, (all, next) -> all * next);
  }

  private List<Token> decode(OnnxTensor encoded, int maxTokens, Search search, RunOptions run)
      throws OrtException {
    var inputs = new HashMap<String, OnnxTensor>();
    inputs.put("encoder_hidden_states", encoded);
    var tokens = new ArrayList<Token>();
    try (var empty =
        OnnxTensor.createTensor(environment, FloatBuffer.allocate(0), EMPTY_PAST_SHAPE)) {
      pastNames.forEach(name -> inputs.put(name, empty));
      // Only the first step computes the attention over the audio, so its result outlives the rest.
      try (var first = step(inputs, START, false, run)) {
        feedBack(first, ".", inputs);
        Token token = choose(first, search, 0);
        OrtSession.Result previous = null;
        try {
          while (token.id != END && tokens.size() < maxTokens) {
            tokens.add(token);
            OrtSession.Result next = step(inputs, token.id, true, run);
            OrtSession.Result spent = previous;
            previous = next;
            if (spent != null) {
              spent.close();
            }
            feedBack(next, ".decoder.", inputs);
            token = choose(next, search, tokens.size());
          }
        } finally {
          if (previous != null) {
            previous.close();
          }
        }
      }
    }
    return tokens;
  }

  private OrtSession.Result step(
      Map<String, OnnxTensor> inputs, long token, boolean cached, RunOptions run)
      throws OrtException {
    try (var ids = OnnxTensor.createTensor(environment, new long[][] {{token}});
        var branch = OnnxTensor.createTensor(environment, new boolean[] {cached})) {
      inputs.put("input_ids", ids);
      inputs.put("use_cache_branch", branch);
      return decoder.run(inputs, run);
    }
  }

  private void feedBack(OrtSession.Result result, String kind, Map<String, OnnxTensor> inputs) {
    for (String name : pastNames) {
      if (name.contains(kind)) {
        inputs.put(name, (OnnxTensor) result.get(name.replace(PAST, "present.")).orElseThrow());
      }
    }
  }

  private static Token choose(OrtSession.Result result, Search search, int index) {
    FloatBuffer logits = ((OnnxTensor) result.get("logits").orElseThrow()).getFloatBuffer();
    int chosen = search.next(logits, index);
    double odds = 0;
    // An empty answer is left out, since the model gives it even for a clear short word.
    for (int token = index == 0 ? END + 1 : END; token < logits.limit(); token++) {
      float lead = logits.get(token) - logits.get(chosen);
      odds += lead > NEGLIGIBLE_LOGIT ? Math.exp(lead) : 0;
    }
    return new Token(chosen, 1 / Math.max(1, odds));
  }

  private static int likeliest(FloatBuffer logits, boolean forbidEnd) {
    int best = forbidEnd ? END + 1 : END;
    for (int token = best + 1; token < logits.limit(); token++) {
      if (logits.get(token) > logits.get(best)) {
        best = token;
      }
    }
    return best;
  }

  @Override
  public void close() throws OrtException {
    encoder.close();
    decoder.close();
  }
}
