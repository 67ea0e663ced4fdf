package dev.antiphon.internal.transport;

import static dev.antiphon.internal.settings.Setting.TLS_CERT_FILE;
import static dev.antiphon.internal.settings.Setting.TLS_KEY_FILE;

import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/// A certificate chain with its key, checked against each other.
public final class ServerIdentity {
  /// The curves that the JDK signs with. It names one only in its parameters' text.
  private static final Pattern CURVES = Pattern.compile("secp(256|384|521)r1");

  private final PemFile certificateFile;
  private final X509Certificate own;
  private final SSLContext context;

  /// Empty if the settings ask for no TLS.
  ///
  /// @throws SettingsException if a file cannot be used
  public static Optional<ServerIdentity> read(Settings settings) {
    return settings
        .find(TLS_CERT_FILE)
        .map(
            certificates ->
                new ServerIdentity(
                    new PemFile(TLS_CERT_FILE, certificates),
                    new PemFile(TLS_KEY_FILE, settings.get(TLS_KEY_FILE))));
  }

  private ServerIdentity(PemFile certificateFile, PemFile keyFile) {
    this.certificateFile = certificateFile;
    if (certificateFile.certificates().isEmpty()) {
      throw certificateFile.privateKeys().isEmpty() || keyFile.certificates().isEmpty()
          ? certificateFile.lacks("certificate", "x509", "-nokeys", "converted-cert.pem")
          : certificateFile.problem("and " + keyFile + " are swapped: the first holds the key");
    }
    List<X509Certificate> chain = certificateFile.certificates().stream().map(this::parse).toList();
    own = chain.getFirst();
    requireSupported(own.getPublicKey());
    try {
      context = context(PrivateKeys.read(keyFile, own.getPublicKey(), certificateFile), chain);
    } catch (GeneralSecurityException | IOException e) {
      throw certificateFile.problem("cannot be used: " + e.getMessage());
    }
  }

  private X509Certificate parse(PemFile.Block block) {
    try {
      var der = new ByteArrayInputStream(certificateFile.decode(block));
      return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der);
    } catch (CertificateException e) {
      throw certificateFile.problem(
          "holds a certificate that is damaged or unsupported: " + e.getMessage());
    }
  }

  private void requireSupported(PublicKey key) {
    String kind = key instanceof ECPublicKey ec ? ec.getParams().toString() : key.getAlgorithm();
    if (!kind.equals("RSA") && !CURVES.matcher(kind).lookingAt()) {
      throw certificateFile.problem(
          "certifies an unsupported kind of key: %s. Use RSA, or EC on P-256, P-384 or P-521"
              .formatted(kind));
    }
  }

  private SSLContext context(PrivateKey key, List<X509Certificate> chain)
      throws GeneralSecurityException, IOException {
    char[] noPassword = {};
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try {
      store.setKeyEntry("server", key, noPassword, chain.toArray(X509Certificate[]::new));
    } catch (KeyStoreException _) {
      throw certificateFile.problem(
          "is not a chain: each certificate must come once, followed by the one that signed it");
    }
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, noPassword);
    var tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }

  public SSLContext context() {
    return context;
  }

  /// Why clients would refuse the certificate at this time, if they would.
  public Optional<String> outOfDate(Instant now) {
    Instant from = own.getNotBefore().toInstant();
    Instant until = own.getNotAfter().toInstant();
    if (now.isBefore(from)) {
      return Optional.of(certificateFile + " is not valid until " + from);
    }
    return now.isAfter(until)
        ? Optional.of(certificateFile + " expired at " + until)
        : Optional.empty();
  }

  /// Whose certificate it is and when it ends.
  public String describe() {
    String subject = own.getSubjectX500Principal().getName();
    return "%s certificate%s, valid until %s"
        .formatted(
            own.getPublicKey().getAlgorithm(),
            subject.isEmpty() ? "" : " of " + subject,
            own.getNotAfter().toInstant());
  }
}
