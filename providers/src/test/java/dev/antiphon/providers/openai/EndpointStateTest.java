package dev.antiphon.providers.openai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.http.Json;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/// What an endpoint remembers is bounded, in time or in size.
class EndpointStateTest {

  @Test
  void aContextLimitIsForgottenAfterAnHour() {
    var nanos = new AtomicLong();
    var limit = new ContextLimit(nanos::get);
    limit.remember(5_000);
    nanos.set(Duration.ofMinutes(59).toNanos());
    assertThat(limit.size()).isEqualTo(5_000);
    nanos.set(Duration.ofMinutes(61).toNanos());
    assertThat(limit.size()).isEqualTo(ContextLimit.UNKNOWN);
  }

  @Test
  void reasoningThatNoPromptUsesIsForgottenFirst() {
    var origins = new ToolCallOrigins(25_000);
    var fields = Json.object().put("reasoning_content", "x".repeat(10_000));
    var origin = new ToolCallOrigins.Origin("call_0", "reply", 0, fields, Json.object());
    String used = origins.add(origin);
    String unused = origins.add(origin);
    origins.find(used);
    origins.add(origin);
    assertThat(origins.find(used)).isNotNull();
    assertThat(origins.find(unused)).isNull();
  }
}
