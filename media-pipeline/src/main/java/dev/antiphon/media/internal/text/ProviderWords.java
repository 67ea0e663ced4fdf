package dev.antiphon.media.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Keeps what was said in a call out of the log, where a provider's error quotes it back.
///
/// Every adapter words a failure as its own account, a colon, and then the provider's text.
public final class ProviderWords {
  /// Failures of the network, the key, the URL or the quota, which are not about the content.
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(?:answered HTTP |failed with http_)(?:401|403|404|429)\\b"
              + "|cannot be reached|lost its connection|stopped reading");

  private static final Pattern TRACE = Pattern.compile(" \\(trace id [\\w-]{1,64}\\)$");

  private ProviderWords() {}

  /// The message without the provider's text.
  public static String withheld(@Nullable String failure) {
    String message = String.valueOf(failure);
    int colon = message.indexOf(": ");
    if (colon < 0 || HARMLESS.matcher(message).region(0, colon).find()) {
      return message;
    }
    Matcher trace = TRACE.matcher(message);
    return message.substring(0, colon) + ": [withheld]" + (trace.find() ? trace.group() : "");
  }
}
