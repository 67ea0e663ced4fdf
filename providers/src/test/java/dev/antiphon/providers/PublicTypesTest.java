package dev.antiphon.providers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.Recognizer;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoSynthesizer;
import dev.antiphon.providers.openai.OpenAiRecognizer;
import dev.antiphon.providers.openai.OpenAiSynthesizer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// A public class shows a program nothing of its internal superclass.
class PublicTypesTest {
  @ParameterizedTest
  @ValueSource(
      classes = {
        OpenAiRecognizer.class,
        OpenAiSynthesizer.class,
        DoubaoSynthesizer.class,
        DoubaoException.class
      })
  void inheritsNoInternalMember(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    assertThat(parent.getFields()).isEmpty();
    assertThat(parent.getClasses()).isEmpty();
    assertThat(Stream.of(parent.getMethods()).map(Method::getName))
        .isSubsetOf(
            Stream.of(Recognizer.class, Synthesizer.class, StreamException.class)
                .flatMap(documented -> Stream.of(documented.getMethods()))
                .map(Method::getName)
                .toList());
  }

  @Test
  void anExceptionCanBeSerialised() throws Exception {
    var sent = new DoubaoException("No", DoubaoException.Kind.SPEAKER, "45000000", "trace");
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(sent);
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      assertThat(((DoubaoException) in.readObject()).failure()).isEqualTo(sent.failure());
    }
  }
}
