package dev.antiphon.providers.openai;

import dev.antiphon.providers.internal.openai.ApiEndpoint;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The [ChatRequest#size] that a model took after it had refused more. Any thread may use it.
final class ContextLimit {
  static final long UNKNOWN = Long.MAX_VALUE;

  /// After this the size is found again, since the server may have been given a larger context.
  private static final Duration KEPT = Duration.ofHours(1);

  private static final Pattern TOO_LONG =
      Pattern.compile(
          "context[ _](?:length|size|window|limit)|maximum (?:prompt|model|input) length"
              + "|(?:prompt|input|request|messages?|conversation)(?: is| are| was)? too (?:long|large)"
              + "|input token count|reduce the length|range of input length|too many (?:input )?tokens"
              + "|max message tokens|model token limit|string_above_max_length|`inputs` tokens",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern REPLY_LIMIT_ALONE =
      Pattern.compile("(?is)\\A(?!.*(?:prompt|input|messages)).*max_\\w*tokens");

  private record Known(long size, long atNanos) {}

  private final LongSupplier nanos;
  private volatile @Nullable Known known;

  ContextLimit(LongSupplier nanos) {
    this.nanos = nanos;
  }

  /// Whether a shorter prompt might be taken. A rate limit counts only if this one prompt is over
  /// it.
  static boolean isExceeded(ApiEndpoint.Refusal refusal) {
    return switch (refusal.status) {
      case 413 -> true;
      case 429 -> refusal.body.contains("Request too large");
      default -> TOO_LONG.matcher(refusal.body).find();
    };
  }

  /// Whether the refusal is of one call's token limit, and so says nothing of other calls' prompts.
  static boolean isOfReplyLimit(ApiEndpoint.Refusal refusal) {
    return REPLY_LIMIT_ALONE.matcher(refusal.body).find();
  }

  long size() {
    Known last = known;
    return last == null || nanos.getAsLong() - last.atNanos() > KEPT.toNanos()
        ? UNKNOWN
        : last.size();
  }

  void remember(long size) {
    known = new Known(size, nanos.getAsLong());
  }
}
