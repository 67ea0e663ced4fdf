package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.agent.Prompt;
import dev.antiphon.providers.internal.http.Json;
import java.util.function.Function;

/// One prompt as a request that can be made smaller, until a model's context holds it.
final class ChatRequest {
  private static final int BYTES_FOR_A_TOKEN = 3;
  private static final int MIN_OUTPUT_TOKENS = 256;
  private static final int MIN_QUESTION_CHARS = 1_000;
  private static final int MAX_REFUSALS = 10;

  private final Prompt whole;
  private final Function<Prompt, ObjectNode> writer;
  private long historyChars;
  private long questionChars = Long.MAX_VALUE;

  /// The limit on the reply, or 0. Servers set that much of the context aside.
  private int outputTokens;

  private int refusals;

  ChatRequest(Prompt whole, int historyChars, Function<Prompt, ObjectNode> writer) {
    this.whole = whole;
    this.writer = writer;
    this.historyChars = Math.min(historyChars, HistoryBudget.length(whole.messages()));
    this.outputTokens = whole.maxOutputTokens().orElse(0);
  }

  /// A new copy each time.
  ObjectNode body() {
    return body(historyChars, questionChars, outputTokens);
  }

  /// In bytes, which follow tokens across scripts better than characters do.
  long size() {
    return size(historyChars, questionChars, outputTokens);
  }

  /// Meets a limit that other prompts have found. One that cannot be met says nothing of this one.
  void shrinkIfPossible(long limit) {
    if (limit != ContextLimit.UNKNOWN && size() > limit && smallestSize() <= limit) {
      shrinkTo(limit);
    }
  }

  /// Shrinks after a refusal, and returns the size aimed at; or -1 if nothing more can go.
  ///
  /// Most prompts have only just outgrown the context, so the first step is the smallest.
  long shrink() {
    long smallest = smallestSize();
    long spare = size() - smallest;
    if (spare <= 0) {
      return -1;
    }
    refusals++;
    long target =
        smallest + (refusals == 1 ? spare * 3 / 4 : refusals < MAX_REFUSALS ? spare / 2 : 0);
    shrinkTo(target);
    return target;
  }

  private void shrinkTo(long target) {
    for (long size; (size = size()) > target; ) {
      boolean replyTakesMost = 2L * BYTES_FOR_A_TOKEN * outputTokens > size;
      boolean historyIsSmallest = historyChars == 0 && questionChars == MIN_QUESTION_CHARS;
      if (outputTokens > MIN_OUTPUT_TOKENS && (replyTakesMost || historyIsSmallest)) {
        outputTokens = Math.max(MIN_OUTPUT_TOKENS, outputTokens / 2);
      } else if (!historyIsSmallest) {
        historyChars = (long) (historyChars * Math.min(0.9, (double) target / size));
        questionChars = Math.max(MIN_QUESTION_CHARS, historyChars);
      } else {
        return;
      }
    }
  }

  private long smallestSize() {
    return size(0, MIN_QUESTION_CHARS, Math.min(outputTokens, MIN_OUTPUT_TOKENS));
  }

  private long size(long history, long question, int tokens) {
    return Json.bytes(body(history, question, tokens)).length + (long) BYTES_FOR_A_TOKEN * tokens;
  }

  private ObjectNode body(long history, long question, int tokens) {
    Prompt prompt = whole.withMessages(HistoryBudget.fit(whole.messages(), history, question));
    return writer.apply(tokens > 0 ? prompt.withMaxOutputTokens(tokens) : prompt);
  }
}
