package dev.antiphon.internal.transport;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.List;

/// Reads a private key in any of the three forms that OpenSSL writes.
final class PrivateKeys {
  private static final String CONVERTED = "converted-key.pem";
  private static final byte[] VERSION_0 = {2, 1, 0};
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 4;

  private PrivateKeys() {}

  /// The key in `file`, which must be the other half of `certified`, an RSA or EC key.
  static PrivateKey read(PemFile file, PublicKey certified, PemFile certificates)
      throws GeneralSecurityException {
    List<PemFile.Block> keys = file.privateKeys();
    if (keys.isEmpty()) {
      throw file.lacks("private key", "pkey", "-nocerts -nodes", CONVERTED);
    }
    PemFile.Block block = keys.getFirst();
    if (block.label().startsWith("ENCRYPTED") || block.body().contains("4,ENCRYPTED")) {
      throw file.problem(
          "is encrypted. Make a copy with no passphrase: `%s`"
              .formatted(file.openssl("pkey", CONVERTED)));
    }
    String algorithm = certified.getAlgorithm();
    byte[] pkcs8 =
        switch (block.label()) {
          case "PRIVATE KEY" -> file.decode(block);
          case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> wrap(file.decode(block), certified);
          default -> throw file.problem("holds an unsupported kind of key: " + block.label());
        };
    PrivateKey key;
    try {
      key = KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (InvalidKeySpecException _) {
      throw file.problem(
          "is damaged, or is not an %s key as the certificate in %s needs"
              .formatted(algorithm, certificates));
    }
    if (!match(key, certified)) {
      throw file.problem(
          "is not the key of the first certificate in %s. In a chain, the server's own comes first"
              .formatted(certificates));
    }
    return key;
  }

  private static boolean match(PrivateKey key, PublicKey certified) {
    try {
      var signature =
          Signature.getInstance(
              key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certified);
      return signature.verify(signed);
    } catch (GeneralSecurityException _) {
      return false; // Of another size or curve.
    }
  }

  /// The JDK reads only PKCS #8, which is the older forms with the algorithm's identifier in front.
  /// That is also the first thing in a public key.
  private static byte[] wrap(byte[] traditional, PublicKey certified) {
    byte[] publicKey = certified.getEncoded();
    int start = 2 + (publicKey[1] < 0 ? publicKey[1] & 0x7f : 0);
    byte[] algorithm = Arrays.copyOfRange(publicKey, start, start + 2 + publicKey[start + 1]);
    return der(SEQUENCE, VERSION_0, algorithm, der(OCTET_STRING, traditional));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    int lengthBytes = length < 0x80 ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / 8;
    var out = ByteBuffer.allocate(2 + lengthBytes + length).put((byte) tag);
    out.put((byte) (lengthBytes == 0 ? length : 0x80 | lengthBytes));
    for (int i = lengthBytes - 1; i >= 0; i--) {
      out.put((byte) (length >> (8 * i)));
    }
    Arrays.stream(parts).forEach(out::put);
    return out.array();
  }
}
