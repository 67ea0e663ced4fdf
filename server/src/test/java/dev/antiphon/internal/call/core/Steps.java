package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.media.AudioFormat;
import java.util.function.Consumer;

/// Makes the [Step] for a test of one part of the core, to which the call's setup does not matter.
final class Steps {
  private Steps() {}

  static Step create(Consumer<CallEvent> onEvent) {
    AudioFormat pcm = AudioFormat.pcm(16_000);
    CallOptions options = CallDefaults.NONE.options(pcm, pcm, null);
    var kind = new CallSetup.Service("Service", true, true, true);
    return new Step(new CallSetup("call_1", 0, options, null, 0, 0, 0, false, kind), onEvent);
  }
}
