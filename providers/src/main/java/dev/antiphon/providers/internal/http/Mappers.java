package dev.antiphon.providers.internal.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.ObjectMapper;

/// Makes JSON mappers that suit virtual threads.
public final class Mappers {
  private Mappers() {}

  public static ObjectMapper create() {
    return new ObjectMapper(factory());
  }

  /// By default Jackson makes 16 KB of buffers for each thread, and so for each request.
  public static JsonFactory factory() {
    return JsonFactory.builder().recyclerPool(JsonRecyclerPools.sharedBoundedPool()).build();
  }
}
