package dev.antiphon.load;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/// A self-signed certificate for 127.0.0.1, made for one run.
///
/// @param settings have the server present it
/// @param trust accepts it, and no other
record SelfSignedCertificate(Map<String, String> settings, SSLContext trust) {
  private static final String NAME = "load-test";

  static SelfSignedCertificate create(Path folder)
      throws IOException, InterruptedException, GeneralSecurityException {
    Path file = Files.createDirectories(folder).resolve("tls.p12");
    Files.deleteIfExists(file);
    ExternalCommands.run(
        Duration.ofMinutes(1),
        ExternalCommands.jdkTool("keytool"),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-groupname",
        "secp256r1",
        "-validity",
        "2",
        "-dname",
        "CN=" + NAME,
        "-ext",
        "san=ip:127.0.0.1",
        "-alias",
        NAME,
        "-storepass",
        NAME,
        "-keystore",
        file.toString());
    KeyStore store = KeyStore.getInstance(file.toFile(), NAME.toCharArray());
    var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(store);
    SSLContext trust = SSLContext.getInstance("TLS");
    trust.init(null, managers.getTrustManagers(), null);
    byte[] certificate = store.getCertificate(NAME).getEncoded();
    byte[] key = store.getKey(NAME, NAME.toCharArray()).getEncoded();
    return new SelfSignedCertificate(
        Map.of(
            "VOICEAGENT_TLS_CERT_FILE", pem(folder.resolve("cert.pem"), "CERTIFICATE", certificate),
            "VOICEAGENT_TLS_KEY_FILE", pem(folder.resolve("key.pem"), "PRIVATE KEY", key)),
        trust);
  }

  private static String pem(Path file, String label, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    String text = "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
    return Files.writeString(file, text).toString();
  }
}
