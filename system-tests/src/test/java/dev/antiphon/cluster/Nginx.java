package dev.antiphon.cluster;

import static dev.antiphon.providers.testing.Ports.freePort;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/// Debian's nginx on loopback, running `docs/deploy/nginx.conf` with other ports and paths.
final class Nginx implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/sbin/nginx");

  final int port = freePort();
  final int tlsPort = freePort();
  private final Path folder;
  private final Process process;
  private String config;

  Nginx(Path folder, int firstNode, int secondNode) throws Exception {
    Prerequisites.require(Files.isExecutable(PROGRAM), "nginx");
    this.folder = folder;
    makeCertificate();
    config = Files.readString(Prerequisites.root().resolve("docs/deploy/nginx.conf"));
    substitute("listen 443 ", "listen 127.0.0.1:" + tlsPort + " ");
    substitute(":8080;", ":" + port + ";");
    substitute(":8081 ", ":" + firstNode + " ");
    substitute(":8082 ", ":" + secondNode + " ");
    for (String path : List.of("/run/", "/var/log/nginx/", "/etc/ssl/antiphon/")) {
      substitute(" " + path, " " + folder + "/");
    }
    for (String use : List.of("client_body", "proxy", "fastcgi", "scgi", "uwsgi")) {
      substitute("\nhttp {", "\nhttp { %s_temp_path %s;".formatted(use, folder.resolve(use)));
    }
    Path file = Files.writeString(folder.resolve("nginx.conf"), config);
    process = start(PROGRAM.toString(), "-c", file.toString(), "-g", "daemon off;");
    Eventually.until(
        "nginx listens", () -> Files.exists(folder.resolve("nginx.pid")) || !process.isAlive());
    assertThat(process.isAlive()).as(read("output")).isTrue();
  }

  private void substitute(String theirs, String ours) {
    assertThat(config).contains(theirs);
    config = config.replace(theirs, ours);
  }

  private void makeCertificate() throws Exception {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
            + " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem";
    assertThat(start(command.split(" ")).waitFor()).as(read("output")).isZero();
  }

  private Process start(String... command) throws IOException {
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile())
        .start();
  }

  /// Trusts this proxy alone.
  SSLContext trust() throws Exception {
    var store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (var pem = Files.newInputStream(folder.resolve("fullchain.pem"))) {
      store.setCertificateEntry(
          "", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    var context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  String read(String file) throws IOException {
    return Files.readString(folder.resolve(file));
  }

  @Override
  public void close() throws InterruptedException {
    process.destroy();
    assertThat(process.waitFor(60, SECONDS)).isTrue();
  }
}
