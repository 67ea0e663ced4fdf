package dev.antiphon.media.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Keeps what was said in a call out of the log, where an error quotes it back.
///
/// Every adapter's failure message is its own description, a colon, and then the provider's text.
public final class ErrorRedaction {
  private static final String MARK = ": [withheld]";
  private static final int MAX_CAUSES = 4;

  /// Failures where no provider answered, so that all the words are the adapter's.
  private static final Pattern UNANSWERED = Pattern.compile("cannot be reached|stopped reading");

  /// The provider's text begins after a colon, or sooner if its error code is more than a name.
  private static final Pattern PROVIDERS_TEXT =
      Pattern.compile(": |(?<=HTTP \\d{3}) \\((?![\\w.-]{1,48}\\)(?:: |$))");

  private static final Pattern TRACE = Pattern.compile(" \\(trace id [\\w-]{1,64}\\)$");

  private ErrorRedaction() {}

  /// The message without the provider's text.
  public static String withheld(@Nullable String failure) {
    String message = String.valueOf(failure);
    Matcher text = PROVIDERS_TEXT.matcher(message);
    if (!text.find() || UNANSWERED.matcher(message).region(0, text.start()).find()) {
      return message;
    }
    Matcher trace = TRACE.matcher(message);
    return message.substring(0, text.start()) + MARK + (trace.find() ? trace.group() : "");
  }

  /// A stand-in to log, with the classes and stacks of an exception and its causes, but none of
  /// their messages. The JVM's own errors quote no call, and stay as they are.
  public static Throwable withoutMessages(Throwable thrown) {
    return thrown instanceof VirtualMachineError || thrown instanceof LinkageError
        ? thrown
        : new RedactedException(thrown, MAX_CAUSES);
  }

  private static final class RedactedException extends Exception {
    RedactedException(Throwable original, int causes) {
      super(original.getClass().getName() + (original.getMessage() == null ? "" : MARK));
      setStackTrace(original.getStackTrace());
      if (original.getCause() != null && causes > 0) {
        initCause(new RedactedException(original.getCause(), causes - 1));
      }
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // The class to name is the original's.
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
