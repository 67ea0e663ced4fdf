package dev.antiphon.providers.testing.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;

/// A self-signed certificate for 127.0.0.1, made once for each process. It is encoded here, because
/// the JDK has no API for that and `keytool` takes a second to start.
public final class LoopbackCertificate {
  private static final String NAME = "simulator";
  private static final int SEQUENCE = 0x30;
  private static final byte[] VERSION_3_SERIAL_1 = HexFormat.of().parseHex("a003020102020101");
  private static final byte[] ECDSA_SHA256 = HexFormat.of().parseHex("300a06082a8648ce3d040302");

  /// One extension: the alternative name 127.0.0.1.
  private static final byte[] EXTENSIONS =
      HexFormat.of().parseHex("a3133011300f0603551d110408300687047f000001");

  private static final LoopbackCertificate INSTANCE = new LoopbackCertificate();

  private final PrivateKey key;
  private final Certificate certificate;
  private final KeyStore trusted;
  private final SSLContext context;

  private LoopbackCertificate() {
    try {
      var generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      KeyPair pair = generator.generateKeyPair();
      key = pair.getPrivate();
      certificate = sign(pair);
      trusted = emptyStore();
      trusted.setCertificateEntry(NAME, certificate);
      KeyStore own = emptyStore();
      own.setKeyEntry(NAME, key, NAME.toCharArray(), new Certificate[] {certificate});
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(own, NAME.toCharArray());
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  public static LoopbackCertificate get() {
    return INSTANCE;
  }

  /// It presents this certificate, and trusts no other.
  public SSLContext context() {
    return context;
  }

  /// Writes a trust store, and returns the flag that gives it to a JVM in that folder.
  public String writeTrustStore(Path folder) throws IOException, GeneralSecurityException {
    String file = "trust.jks";
    try (OutputStream out = Files.newOutputStream(folder.resolve(file))) {
      trusted.store(out, NAME.toCharArray());
    }
    return "-Djavax.net.ssl.trustStore=" + file;
  }

  public String certificatePem() throws GeneralSecurityException {
    return pem("CERTIFICATE", certificate.getEncoded());
  }

  public String keyPem() {
    return pem("PRIVATE KEY", key.getEncoded());
  }

  private static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
  }

  /// Unlike PKCS12, this kind shows its certificates without a password.
  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static Certificate sign(KeyPair pair) throws GeneralSecurityException {
    byte[] name = new X500Principal("CN=" + NAME).getEncoded();
    byte[] validity = der(SEQUENCE, daysFromNow(-1), daysFromNow(30));
    byte[] publicKey = pair.getPublic().getEncoded();
    byte[] content =
        der(
            SEQUENCE,
            VERSION_3_SERIAL_1,
            ECDSA_SHA256,
            name,
            validity,
            name,
            publicKey,
            EXTENSIONS);
    var signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(pair.getPrivate());
    signer.update(content);
    byte[] signature = der(0x03, new byte[] {0}, signer.sign());
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(
            new ByteArrayInputStream(der(SEQUENCE, content, ECDSA_SHA256, signature)));
  }

  private static byte[] daysFromNow(int days) {
    var format = DateTimeFormatter.ofPattern("yyyyMMddHHmmss'Z'").withZone(ZoneOffset.UTC);
    return der(0x18, format.format(Instant.now().plus(Duration.ofDays(days))).getBytes(US_ASCII));
  }

  /// A tag, a length and the parts.
  private static byte[] der(int tag, byte[]... parts) {
    var content = new ByteArrayOutputStream();
    List.of(parts).forEach(content::writeBytes);
    var out = new ByteArrayOutputStream();
    out.write(tag);
    if (content.size() > 0xff) {
      out.write(0x82);
      out.write(content.size() >> 8);
    } else if (content.size() > 0x7f) {
      out.write(0x81);
    }
    out.write(content.size());
    out.writeBytes(content.toByteArray());
    return out.toByteArray();
  }
}
