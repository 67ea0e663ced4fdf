package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.CallSecret;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A call's secret and its account, which is unverified until the journal has found the call under
/// it.
record ResumeToken(CallSecret secret, Account account) {
  private static final String SUBPROTOCOL = "antiphon.resume.";
  private static final Pattern FORM = Pattern.compile("([0-9a-f]{48})\\.([\\w.-]{1,64})");

  /// The token that the client offers, if any.
  static @Nullable ResumeToken offeredIn(Handshake handshake) throws Refusal {
    for (String offer : handshake.subprotocols()) {
      if (offer.startsWith(SUBPROTOCOL)) {
        Matcher parts = FORM.matcher(offer.substring(SUBPROTOCOL.length()));
        if (!parts.matches()) {
          throw new Refusal(
              400,
              "invalid_resume_token",
              "This is not a resume token. Offer '" + SUBPROTOCOL + "' and the token, unchanged.");
        }
        return new ResumeToken(new CallSecret(parts.group(1)), new Account(parts.group(2)));
      }
    }
    return null;
  }

  String text() {
    return secret.text() + '.' + account.id();
  }
}
