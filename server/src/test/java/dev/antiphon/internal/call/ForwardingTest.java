package dev.antiphon.internal.call;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardingTest {

  /// A default method that it missed would silently replace the inner one's own.
  @ParameterizedTest
  @ValueSource(classes = {ForwardingCall.class, ForwardingClient.class})
  void everyMethodIsForwarded(Class<?> wrapper) {
    assertThat(Arrays.stream(wrapper.getMethods()).map(Method::getDeclaringClass))
        .containsOnly(wrapper, Object.class);
  }
}
