package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.ProviderNames;
import dev.antiphon.internal.call.core.Availability;
import dev.antiphon.internal.call.core.CallSetup;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.core.Now;
import dev.antiphon.media.internal.pacing.ProcessorLoad;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// The stages of one call: they turn audio and providers' answers into the core's inputs, and carry
/// out its effects. Each method names the thread that calls it.
public interface Pipeline {
  /// Makes each call's pipeline, on its reader, without blocking.
  interface Factory {
    Pipeline open(CallResources call, CallOptions options);

    /// When a stage that has made no progress is given up on.
    Duration stallTimeout();

    default ProviderNames providers() {
      return ProviderNames.NONE;
    }

    /// Told once, before any call: adds the work that these pipelines share, and may give way.
    default void join(ProcessorLoad load) {}

    /// How much off-heap memory holds synthesised speech that waits to be played.
    default long replyAudioBytes() {
      return 0;
    }
  }

  /// Reader: what the core must know of it.
  CallSetup.Kind kind();

  /// Reader: see [Call#hear].
  void hear(byte[] audio, int offset, int length) throws InterruptedException;

  /// Reader: does the part of a command that must fall between two pieces of audio, and posts the
  /// rest to the core.
  void submit(Command command, @Nullable String requestId) throws InterruptedException;

  /// Reader: no more audio will come.
  default void closeInput() {}

  /// Call thread: runs first, and may block until interrupted.
  Input.Started start() throws Exception;

  /// Call thread: sampled for each step.
  Now.InputProgress progress();

  /// Call thread: sampled for each step.
  default Availability availability() {
    return Availability.ALL;
  }

  /// Call thread: is told what the core observes, to learn how its providers fare.
  default void observe(Observation observation) {}

  /// Call thread: must not block.
  void run(Effect.ForStages effect);

  /// Call thread: runs last, even if [#start] failed.
  default void close() {}
}
