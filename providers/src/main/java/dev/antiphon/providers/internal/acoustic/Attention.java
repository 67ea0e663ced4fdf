package dev.antiphon.providers.internal.acoustic;

import static dev.antiphon.providers.internal.acoustic.Network.TOKENS;
import static dev.antiphon.providers.internal.acoustic.Network.WIDTH;

/// The self-attention half of an encoder layer.
final class Attention {
  static final int HEAD = 64;

  /// The graph scales queries and keys alike.
  private static final float GAIN = (float) Math.pow(HEAD, -0.25);

  private final LayerNorm norm;
  private final Quantizer normed;
  private final Linear toKey;
  private final Linear toQuery;
  private final Linear toValue;
  private final Quantizer value;
  private final Quantizer query;
  private final Quantizer key;
  private final Quantizer score;
  private final Quantizer weight;
  private final Quantizer mixed;
  private final Linear projection;

  /// The softmax's numerator, by steps below the row's highest score.
  private final float[] exponentials = new float[256];

  Attention(GraphReader graph, String layer) {
    norm = graph.norm(layer + "self_attn_layer_norm");
    normed = graph.nextQuantizer();
    toKey = graph.nextMatMul(normed, null);
    toQuery = graph.nextMatMul(normed, layer + "self_attn.q_proj");
    toValue = graph.nextMatMul(normed, layer + "self_attn.v_proj");
    value = graph.nextQuantizer();
    query = graph.nextQuantizer();
    key = graph.nextQuantizer();
    score = graph.nextQuantizer();
    weight = graph.nextQuantizer();
    mixed = graph.nextQuantizer();
    // The graph rounds the joined heads again, to the same steps.
    projection = graph.nextMatMul(graph.nextQuantizer(), layer + "self_attn.out_proj");
    for (int steps = 0; steps < exponentials.length; steps++) {
      exponentials[steps] = (float) Math.exp(Math.max(-60, -steps * score.scale()));
    }
  }

  void apply(Workspace work) {
    norm.load(work, normed);
    project(work, toQuery, GAIN, query, work.queries);
    project(work, toKey, GAIN, key, work.keys);
    project(work, toValue, 1, value, work.values);
    for (int head = 0; head < WIDTH; head += HEAD) {
      attend(work, head);
    }
    work.kernel.load(work.quantized, TOKENS, 0, WIDTH);
    Network.addToTokens(work, projection);
  }

  private static void project(Workspace work, Linear layer, float gain, Quantizer to, int[][] out) {
    layer.multiply(work);
    for (int token = 0; token < TOKENS; token++) {
      to.apply(layer.row(work, token), gain, out[token], WIDTH);
    }
  }

  private void attend(Workspace work, int head) {
    // To fit a signed byte, keys and values are shifted. The sums are corrected for that.
    int keyShift = key.zeroPoint() - 128;
    int valueShift = value.zeroPoint() - 128;
    for (int token = 0; token < TOKENS; token++) {
      for (int i = 0; i < HEAD; i++) {
        work.headKeys.set(i, token, work.keys[token][head + i] + keyShift);
        work.headValues.set(token, i, work.values[token][head + i] + valueShift);
      }
    }
    work.kernel.load(work.queries, TOKENS, head, HEAD);
    work.kernel.multiply(work.headKeys, work.sums);
    float toScore = query.scale() * key.scale() / score.scale();
    for (int token = 0; token < TOKENS; token++) {
      int excess = keyShift * sum(work.queries[token], head, HEAD);
      round(work.sums[token], TOKENS, excess, toScore, score);
      softmax(work.sums[token], work.row, work.attention[token]);
    }
    work.kernel.load(work.attention, TOKENS, 0, TOKENS);
    work.kernel.multiply(work.headValues, work.sums);
    float toMixed = weight.scale() * value.scale() / mixed.scale();
    for (int token = 0; token < TOKENS; token++) {
      int excess = valueShift * sum(work.attention[token], 0, TOKENS);
      round(work.sums[token], HEAD, excess, toMixed, mixed);
      System.arraycopy(work.sums[token], 0, work.quantized[token], head, HEAD);
    }
  }

  private void softmax(int[] scores, float[] numerators, int[] out) {
    int highest = Integer.MIN_VALUE;
    for (int i = 0; i < TOKENS; i++) {
      highest = Math.max(highest, scores[i]);
    }
    float total = 0;
    for (int i = 0; i < TOKENS; i++) {
      numerators[i] = exponentials[highest - scores[i]];
      total += numerators[i];
    }
    weight.apply(numerators, 1 / total, out, TOKENS);
  }

  private static void round(int[] sums, int length, int excess, float factor, Quantizer to) {
    for (int i = 0; i < length; i++) {
      sums[i] = to.round((sums[i] - excess) * factor);
    }
  }

  private static int sum(int[] values, int from, int length) {
    int sum = 0;
    for (int i = from; i < from + length; i++) {
      sum += values[i];
    }
    return sum;
  }
}
