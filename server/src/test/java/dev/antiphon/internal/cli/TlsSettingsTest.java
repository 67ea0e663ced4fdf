package dev.antiphon.internal.cli;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static dev.antiphon.testing.ScriptedSpeech.hello;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.Antiphon;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.SimulatedTwilio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Certificates and keys as OpenSSL itself writes them.
class TlsSettingsTest {
  private static final String CERT = "VOICEAGENT_TLS_CERT_FILE";
  private static final String KEY = "VOICEAGENT_TLS_KEY_FILE";
  private static final String MAKE_FILES =
      """
      issue() { # name, issuer, days
        openssl req -new -key $1.key -subj /CN=$1 -addext basicConstraints=CA:true -out $1.csr
        openssl x509 -req -in $1.csr -CA $2.crt -CAkey $2.key -days $3 -copy_extensions copy -out $1.crt
        cat $1.crt $2.crt > $1.chain
      }
      for name in root middle ec old; do
        openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out $name.key
      done
      openssl genpkey -algorithm RSA -out rsa.key
      openssl genpkey -algorithm ed25519 -out ed.key
      openssl ecparam -genkey -name secp384r1 -out sec1.key
      openssl ecparam -genkey -name secp256k1 -out k1.key
      openssl req -x509 -key root.key -subj /CN=root -out root.crt
      issue middle root 2
      for name in ec rsa sec1 ed k1; do issue $name middle 2; done
      issue old middle 0
      openssl rsa -in rsa.key -traditional -out pkcs1.key
      openssl ec -in ec.key -out p256.key
      openssl pkey -in ec.key -aes128 -passout pass:throwaway -out locked.key
      openssl rsa -in rsa.key -traditional -aes128 -passout pass:throwaway -out locked1.key
      openssl pkey -in ec.key -outform der -out "it's der.key"
      openssl x509 -in ec.crt -outform der -out der.crt
      openssl pkcs12 -export -in ec.crt -certfile middle.crt -inkey ec.key -passout pass: -out both.p12
      openssl pkcs12 -in both.p12 -passin pass: -nodes -out both.pem
      cat middle.crt ec.crt > backwards.chain
      cat ec.crt root.crt > gap.chain
      head -n 3 ec.key > short.key
      sed 2d ec.crt > damaged.crt
      sed 2d ec.key > damaged.key
      sed 's/PRIVATE/OPENSSH PRIVATE/' ec.key > ssh.key
      : > empty
      head -c 1100000 /dev/zero > huge
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void makeFiles() throws Exception {
    Prerequisites.require(shell("openssl version | grep -v 'LibreSSL\\|SSL 1'") == 0, "OpenSSL 3");
    assertThat(shell(MAKE_FILES)).as(Files.readString(folder.resolve("log"))).isZero();
    for (String name : new String[] {"ec.chain", "ec.key"}) {
      String text = "\uFEFF" + Files.readString(folder.resolve(name)).replace("\n", "\r\n");
      Files.writeString(folder.resolve("notepad-" + name), text);
      Files.writeString(folder.resolve("wide-" + name), text, UTF_16LE);
    }
  }

  private static int shell(String script) throws IOException, InterruptedException {
    return new ProcessBuilder("sh", "-ec", script)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start()
        .waitFor();
  }

  private static Antiphon start(String certificates, String key) {
    return Antiphon.builder()
        .port(0)
        .recognizer(hearing())
        .synthesizer(beeps())
        .setting(CERT, folder.resolve(certificates).toString())
        .setting(KEY, folder.resolve(key).toString())
        .start();
  }

  /// Only the root is trusted, so the server has to send the whole chain.
  private static SSLContext trustingTheRoot() throws Exception {
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (var root = Files.newInputStream(folder.resolve("root.crt"))) {
      store.setCertificateEntry(
          "root", CertificateFactory.getInstance("X.509").generateCertificate(root));
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    var context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  @ParameterizedTest
  @CsvSource({
    "ec.chain, ec.key",
    "ec.chain, p256.key",
    "rsa.chain, rsa.key",
    "rsa.chain, pkcs1.key",
    "sec1.chain, sec1.key",
    "both.pem, both.pem",
    "notepad-ec.chain, notepad-ec.key",
    "wide-ec.chain, wide-ec.key"
  })
  void takesACallOverTls(String certificates, String key) throws Exception {
    var sockets = trustingTheRoot().getSocketFactory();
    try (var server = start(certificates, key);
        var client = new RawSocketClient(sockets.createSocket("127.0.0.1", server.port()))) {
      assertThat(server.uri()).hasScheme("wss");
      assertThat(client.upgrade(server.uri().getPath()).status()).isEqualTo(101);
      assertThat(client.read().payload()).asString().contains("session.created");
    }
  }

  @ParameterizedTest
  @CsvSource({"/twilio/voice, /twilio/stream", "/xiaozhi/ota/, /xiaozhi/v1/"})
  void telephonesAndDevicesAreToldToUseTls(String route, String socket) throws Exception {
    var sockets = trustingTheRoot().getSocketFactory();
    String form = "CallSid=" + SimulatedTwilio.CALL_SID;
    try (var server = start("ec.chain", "ec.key");
        var client = new RawSocketClient(sockets.createSocket("127.0.0.1", server.port()))) {
      String host = "localhost:" + server.port();
      var answer =
          client.http("POST", route, form, "Host: " + host, "Device-Id: 02:00:00:00:00:01");
      assertThat(answer.body()).contains("wss://" + host + socket);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          absent          | ec.key      | CERT | does not exist
          ec.chain        | absent      | KEY  | does not exist
          ec.chain        | .           | KEY  | cannot be read
          huge            | ec.key      | CERT | over 1 MiB
          empty           | ec.key      | CERT | no BEGIN line
          ec.key          | ec.chain    | CERT | are swapped
          ec.key          | ec.key      | CERT | PRIVATE KEY but no certificate
          ec.csr          | ec.key      | CERT | CERTIFICATE REQUEST but no certificate
          ec.chain        | ec.chain    | KEY  | CERTIFICATE but no private key
          ec.chain        | locked.key  | KEY  | is encrypted.*openssl pkey -in
          rsa.chain       | locked1.key | KEY  | is encrypted.*openssl pkey -in
          ec.chain        | old.key     | KEY  | is not the key of the first certificate
          ec.chain        | sec1.key    | KEY  | is not the key of the first certificate
          backwards.chain | ec.key      | KEY  | own comes first
          gap.chain       | ec.key      | CERT | is not a chain
          ec.chain        | rsa.key     | KEY  | not an EC key
          rsa.chain       | sec1.key    | KEY  | not an RSA key
          ed.chain        | ed.key      | CERT | unsupported kind of key: Ed
          k1.chain        | k1.key      | CERT | unsupported kind of key: secp256k1
          ec.chain        | ssh.key     | KEY  | unsupported kind of key: OPENSSH
          both.p12        | both.p12    | CERT | openssl pkcs12 -nokeys
          ec.chain        | short.key   | KEY  | cut short
          ec.chain        | damaged.key | KEY  | damaged
          damaged.crt     | ec.key      | CERT | damaged
          """)
  void namesTheSettingAndTheCause(String certificates, String key, String blamed, String cause) {
    assertThatThrownBy(() -> start(certificates, key))
        .hasMessageStartingWith("VOICEAGENT_TLS_" + blamed + "_FILE")
        .message()
        .containsPattern(cause);
  }

  @Test
  void theCommandsThatItSuggestsWork() throws Exception {
    followAdvice("der.crt", "ec.key");
    followAdvice("converted-cert.pem", "it's der.key");

    start("converted-cert.pem", "converted-key.pem").close();
  }

  private static void followAdvice(String certificates, String key) throws Exception {
    String message = assertThatThrownBy(() -> start(certificates, key)).actual().getMessage();
    var command = Pattern.compile("`(.*?)`").matcher(message).results().findFirst().orElseThrow();
    assertThat(shell(command.group(1))).as(message).isZero();
  }

  @Test
  void oneSettingNeedsTheOther() {
    assertThat(Run.with(Map.of(CERT, "a.pem"), "check").err()).contains(KEY + " must be set");
    assertThat(Run.with(Map.of(KEY, "a.pem"), "check").err()).contains(CERT + " must be set");
  }

  @Test
  void doesNotRepeatAKeyPastedInPlaceOfItsPath() throws IOException {
    var lines = Files.readAllLines(folder.resolve("ec.key"));

    Run run = Run.with(Map.of(CERT, "a.pem", KEY, String.join("\\n", lines)), "check");

    assertThat(run.toString()).contains(KEY, "not its contents").doesNotContain(lines.get(1));
  }

  @ParameterizedTest
  @CsvSource({
    "ec.chain, ec.key, 0, 'ok +TLS +EC certificate of CN=ec, valid until'",
    "ec.chain, old.key, 1, FAILED +TLS +VOICEAGENT_TLS_KEY_FILE",
    "old.chain, old.key, 1, FAILED +TLS +VOICEAGENT_TLS_CERT_FILE.*expired"
  })
  void checkReportsOnThem(String certificates, String key, int exitCode, String line) {
    try (var simulator = new OpenAiSimulator()) {
      Run run = Run.with(settings(simulator, certificates, key), "check");

      assertThat(run.out()).containsPattern(line);
      assertThat(run.exitCode()).isEqualTo(exitCode);
    }
  }

  @Test
  void callsOwnServerNeedsNoCertificate() {
    try (var simulator = new OpenAiSimulator()) {
      Run.with(settings(simulator, "ec.chain", "absent"), "call", hello()).succeeded();
    }
  }

  private static Map<String, String> settings(
      OpenAiSimulator simulator, String certificates, String key) {
    Map<String, String> settings = Simulated.settings(simulator, "ASR", "LLM", "TTS");
    settings.put(CERT, folder.resolve(certificates).toString());
    settings.put(KEY, folder.resolve(key).toString());
    return settings;
  }
}
