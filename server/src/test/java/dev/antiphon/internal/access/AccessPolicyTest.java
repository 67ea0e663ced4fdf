package dev.antiphon.internal.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessPolicyTest {
  private static final Instant LATER = Instant.parse("2200-01-01T00:00:00Z");

  private static final String KEY = "3f9a1c7e5b82d04f6a93c1e7";

  private final AccessPolicy policy = policy(List.of("first", "second"), Origins.UNLISTED, "");

  private static AccessPolicy policy(List<String> keys, Origins origins, String tokenSecret) {
    return new AccessPolicy(keys, origins, tokenSecret, "local", UndelayedGuesses.throttle());
  }

  private interface Check {
    void run() throws Refusal;
  }

  private static int status(Check check) {
    try {
      check.run();
      return 200;
    } catch (Refusal refusal) {
      return refusal.status();
    }
  }

  /// Headers whose value is null are left out.
  private static Handshake request(String... headers) {
    var all = new HashMap<String, String>();
    for (int i = 0; i < headers.length; i += 2) {
      if (headers[i + 1] != null) {
        all.put(headers[i], headers[i + 1]);
      }
    }
    return new Handshake("/", Map.of(), all);
  }

  private static Handshake bearing(String credential) {
    return request("Host", "localhost", "Authorization", "Bearer " + credential);
  }

  private Account account(String key) throws Refusal {
    return policy.admitKeyHolder(bearing(key));
  }

  @Test
  void aKeyKeepsItsAccountWhereverItIsListed() throws Exception {
    // Journals hold these ids, so they must never change.
    assertThat(account("first").id()).isEqualTo("key_6db1716f3f4554d9");
    assertThat(new AccessPolicy(List.of("third", "first")).admitKeyHolder(bearing("first")))
        .isEqualTo(account("first"))
        .isNotEqualTo(account("second"));
  }

  @ParameterizedTest
  @CsvSource({"a/b+c==, a%2Fb%2Bc%3D%3D", "a/b+c==, a%2Fb+c%3D%3D", "a%2F, a%2F", "100%, 100%"})
  void anOfferedKeyMayBePercentEncoded(String key, String offered) {
    Handshake request =
        request(
            "Host",
            "localhost",
            "Sec-WebSocket-Protocol",
            "realtime, openai-insecure-api-key." + offered);
    assertThat(status(() -> new AccessPolicy(List.of(key)).admitCaller(request))).isEqualTo(200);
  }

  @Test
  void onlyTheFirstKeyAlsoReadsTheLines() throws Exception {
    assertThat(policy.readableBy(account("first"))).containsOnly(account("first"), Account.LINES);
    assertThat(policy.readableBy(account("second"))).containsOnly(account("second"));
    assertThat(new AccessPolicy(List.of()).readableBy(Account.LOCAL))
        .containsOnly(Account.LOCAL, Account.LINES);
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:8080, , , 200",
    "localhost:8080, http://localhost:8080, , 200",
    "localhost:8080, https://page.example, , 403",
    "localhost:8080, https://listed.example, , 403",
    "localhost:8080, null, , 403",
    "rebound.example:8080, , , 403",
    "localhost:8080, , 203.0.113.7, 403"
  })
  void withoutKeysOnlyThisMachineReads(String host, String origin, String via, int expected) {
    var keyless = policy(List.of(), new Origins(Set.of("https://listed.example"), null), "");
    Handshake request = request("Host", host, "Origin", origin, "X-Forwarded-For", via);
    assertThat(status(() -> keyless.admitKeyHolder(request))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # keys, a list, host, origin, status
          true,  false, node:8080,            https://page.example,        200
          true,  true,  node:8080,            ,                            200
          true,  true,  node:8080,            https://app.example,         200
          true,  true,  node:8080,            http://app.example,          403
          true,  true,  node:8080,            https://app.example:8443,    403
          true,  true,  node:8080,            https://app.example.test,    403
          true,  true,  node:8080,            null,                        403
          true,  true,  node:8080,            http://localhost:3000,       403
          true,  true,  node:8080,            http://node:8080,            200
          true,  true,  node:443,             https://node,                200
          true,  true,  node:8080,            https://voice.example,       200
          false, false, localhost:8080,       http://localhost:3000,       200
          false, false, localhost:8080,       https://app.example,         403
          false, true,  localhost:8080,       https://app.example,         200
          false, true,  localhost:8080,       http://localhost:8080,       200
          false, true,  localhost:8080,       http://localhost:3000,       403
          false, true,  rebound.example:8080, http://rebound.example:8080, 403
          """)
  void pagesThatMayCall(boolean keys, boolean list, String host, String origin, int expected) {
    var origins =
        new Origins(
            list ? Set.of("https://app.example") : Set.of(),
            new PublicUrl(URI.create("https://Voice.example:443/under")));
    var server = policy(keys ? List.of(KEY) : List.of(), origins, "");
    Handshake request = request("Host", host, "Origin", origin, "Authorization", "Bearer " + KEY);
    assertThat(status(() -> server.admitCaller(request))).isEqualTo(expected);
  }

  @Test
  void aSecretHoldsOnAnyNodeUntilItExpiresOrItsKeyGoes() throws Exception {
    Account second = account("second");
    Handshake live = bearing(policy.secrets().mint(second, LATER, "{\"a\":\"é\"}"));
    Handshake expired = bearing(policy.secrets().mint(second, Instant.now(), ""));

    assertThat(new AccessPolicy(List.of("second")).admitCaller(live))
        .extracting(AccessPolicy.Grant::account, AccessPolicy.Grant::sealedJson)
        .containsExactly(second, "{\"a\":\"é\"}");
    assertThat(status(() -> policy.admitCaller(expired))).isEqualTo(401);
    assertThat(status(() -> new AccessPolicy(List.of("first")).admitCaller(live))).isEqualTo(401);
    var otherSecret = policy(List.of("second"), Origins.UNLISTED, "changed");
    assertThat(status(() -> otherSecret.admitCaller(live))).isEqualTo(401);
  }

  @Test
  void aSecretThatIsAlteredOrRelabelledIsRefused() throws Exception {
    String secret = policy.secrets().mint(account("first"), LATER, "{}");
    // The last character has bits that base64 does not use.
    for (int i = 0; i < secret.length() - 1; i++) {
      var altered = new StringBuilder(secret);
      altered.setCharAt(i, secret.charAt(i) == 'a' ? 'b' : 'a');
      assertThat(status(() -> policy.admitCaller(bearing(altered.toString())))).isEqualTo(401);
      String cut = secret.substring(0, i);
      assertThat(status(() -> policy.admitCaller(bearing(cut)))).isEqualTo(401);
    }
    String relabelled = secret.replace(account("first").id(), account("second").id());
    assertThat(status(() -> policy.admitCaller(bearing(relabelled)))).isEqualTo(401);
    String local = new AccessPolicy(List.of()).secrets().mint(Account.LOCAL, LATER, "");
    assertThat(status(() -> policy.admitCaller(bearing(local)))).isEqualTo(401);
  }
}
