package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallObserver;
import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/// What a call lends its [Pipeline].
///
/// @param metadata what the client said when it connected
/// @param scope ends with the call
/// @param frames the server's pool
/// @param memory counts what the client makes the server hold
/// @param hasUnreadInput as [CallClient#hasUnreadInput]
/// @param end ends the call; any thread may use it
public record CallResources(
    String id,
    Map<String, String> metadata,
    Scope scope,
    Inbox inbox,
    Playback playback,
    CallObserver observer,
    OpusCodec opus,
    FramePool frames,
    CallMemory memory,
    BooleanSupplier hasUnreadInput,
    Consumer<CallClient.Ending> end) {}
