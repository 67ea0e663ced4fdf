package dev.antiphon.internal.dialect.twilio;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignatureTest {

  /// The signatures are from `RequestValidator` in Twilio's Python library, 9.14.1.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://voice.example.com/twilio/voice?metadata.name=Zo%C3%AB+Li     | Tag=b&lower=a%26b%3Dc&Tag=a&ToZip=&Tag=b&FromCity=S%C3%83O+PAULO&From=%2B14155550100&CallSid=CA1 | LifFKXngRgGDNToY9i1AitMDwdE=
          https://voice.example.com:443/twilio/voice?metadata.name=Zo%C3%AB+Li | Tag=b&lower=a%26b%3Dc&Tag=a&ToZip=&Tag=b&FromCity=S%C3%83O+PAULO&From=%2B14155550100&CallSid=CA1 | LifFKXngRgGDNToY9i1AitMDwdE=
          wss://voice.example.com:443/twilio/stream                            | ''                                                                                                | 4cy1tAezTYQAM+LOD76ny2M73TE=
          wss://voice.example.com/twilio/stream                                | ''                                                                                                | 4cy1tAezTYQAM+LOD76ny2M73TE=
          """)
  void agreesWithTwiliosOwnLibrary(String url, String body, String signed) throws BadRequest {
    String fields = Form.parse(body).signedText();

    assertThat(new Signature(List.of("12345")).matches(signed, url, fields)).isTrue();
    assertThat(new Signature(List.of("12346")).matches(signed, url, fields)).isFalse();
    assertThat(new Signature(List.of("12345")).matches(signed, url + "x", fields)).isFalse();
    assertThat(new Signature(List.of("12345")).matches(signed, url, fields + "x")).isFalse();
  }
}
